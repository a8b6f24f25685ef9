#include "sites/Fields.h"

#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <numeric>

using namespace hpdl::ir;

namespace hpdlc {
namespace {

/// Up to so many lines, the runtime compares them in pairs, and does better with the elements as they are.
constexpr std::size_t fewLines = 32;

/// A number that divides every value of the expression.
Int divisorOf(const Footprint &footprint, Expr expr) {
  const Node &node = footprint.nodes[expr];
  Int product = 1;
  switch (node.op) {
  case Op::Number: return std::abs(node.value);
  case Op::Add:
  case Op::Subtract: return std::gcd(divisorOf(footprint, node.a), divisorOf(footprint, node.b));
  case Op::Multiply:
    return llvm::MulOverflow(divisorOf(footprint, node.a), divisorOf(footprint, node.b), product) ? 1
                                                                                                  : product;
  default: return 1;
  }
}

/// The offset of the record, and the distance from there to the field.
std::pair<Expr, Int> split(const Footprint &footprint, Expr offset) {
  const Node &node = footprint.nodes[offset];
  if ((node.op != Op::Add && node.op != Op::Subtract) || footprint.nodes[node.b].op != Op::Number)
    return {offset, 0};
  return {node.a, (node.op == Op::Add ? 1 : -1) * footprint.nodes[node.b].value};
}

/// The width of any other line says what one element is, or which pointers it may cover.
bool mayJoin(const Footprint &footprint, const Access &line) {
  const bool isOwnWrite = line.verb == Verb::Write && footprint.nodes[line.offset].loops != 0 &&
                          !line.readModifyWrite && !line.inPlace;
  return (line.verb == Verb::Read || isOwnWrite) && line.must && line.width > 1 && !line.copied &&
         !line.total;
}

/// Lines that differ only in their fields.
struct Record {
  /// With no field, and no width.
  Access access;
  std::multimap<Int, Access *> fields = {};
};

std::vector<Record> findRecords(Footprint &footprint) {
  std::vector<Record> records;
  std::multimap<std::size_t, std::size_t> byHash;
  for (bool isCopy = false; Access & line : footprint.accesses) {
    if (std::exchange(isCopy, line.copied) || !mayJoin(footprint, line)) continue;
    const auto [start, field] = split(footprint, line.offset);
    Access access = line;
    access.offset = start;
    access.width = 0;
    const std::size_t hash = llvm::hash_combine(hashOf(footprint, line.pointer), hashOf(footprint, start),
                                                hashOf(footprint, line.when));
    const auto alike = llvm::make_second_range(llvm::make_range(byHash.equal_range(hash)));
    const auto known =
        llvm::find_if(alike, [&](std::size_t k) { return isSame(footprint, records[k].access, access); });
    const std::size_t number = known == alike.end() ? records.size() : *known;
    if (number == records.size()) {
      byHash.emplace(hash, number);
      records.push_back({std::move(access)});
    }
    records[number].fields.emplace(field, &line);
  }
  return records;
}

} // namespace

std::size_t hashOf(const Footprint &footprint, Expr expr) {
  if (expr == noExpr) return 0;
  const Node &node = footprint.nodes[expr];
  return llvm::hash_combine(node.op, node.value, hashOf(footprint, node.a), hashOf(footprint, node.b),
                            hashOf(footprint, node.c));
}

void joinFields(Footprint &footprint) {
  if (footprint.accesses.size() <= fewLines) return;
  std::vector<bool> gone(footprint.accesses.size());
  for (const Record &record : findRecords(footprint)) {
    // Within that size, two iterations meet in the joined line only if they meet in each of its parts.
    const Int size = divisorOf(footprint, record.access.offset);
    Int start = 0;
    Access *joined = nullptr;
    for (const auto &[field, line] : record.fields) {
      if (joined == nullptr || field != start + joined->width || joined->width + line->width > size) {
        std::tie(start, joined) = std::pair(field, line);
        continue;
      }
      joined->width += line->width;
      gone[line - footprint.accesses.data()] = true;
    }
  }
  std::erase_if(footprint.accesses,
                [&](const Access &line) { return gone[&line - footprint.accesses.data()]; });
}

} // namespace hpdlc
