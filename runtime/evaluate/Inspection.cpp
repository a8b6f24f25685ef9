// The part of the evaluator that bounds loads by what a scan of their table has found.
#include "evaluate/Evaluator.h"
#include "evaluate/IndexRanges.h"
#include "evaluate/Terms.h"

namespace hpdl {
namespace {

/// A shorter table of pointers is read entry by entry.
constexpr Int manyRows = 1024;

/// An empty row may have a null pointer.
Values withoutNull(const Values &pointers) {
  Values others{{}, pointers.exact};
  for (const Box &box : pointers.boxes)
    if (box.low() != 0 || box.high() != 0) others.boxes.add(box);
  return others;
}

} // namespace

void Evaluator::inspect(Expr expr, Int mostEntries) {
  if (expr == noExpr) return;
  const Node &node = footprint_.nodes[expr];
  Int &known = worth_.try_emplace(&node, 0).first->second;
  if (known >= mostEntries) return;
  known = mostEntries;
  results_[expr].round = 0;
  for (const Expr operand : {node.a, node.b, node.c}) inspect(operand, mostEntries);
}

bool Evaluator::distrust(const std::set<Address> &blocks) {
  changing_.insert(blocks.begin(), blocks.end());
  const std::size_t dropped = std::erase_if(tables_, [&](const auto &table) {
    return table.second.ranges != nullptr && blocks.contains(table.second.ranges->column().block.start);
  });
  for (Result &result : results_) result.round = 0;
  return dropped > 0;
}

const Evaluator::Table *Evaluator::tableOf(const Node &load, const Reach &entries, Run worthwhile) {
  if (entries.pointers.unknown || entries.pointers.addresses.size() != 1 ||
      entries.pointers.addresses[0] == 0)
    return nullptr;
  if (!tables_.contains(&load) && fetching_ && !entries.offsets.empty()) {
    const Address start = entries.pointers.addresses[0];
    const Type type = load.op == Op::LoadPointer ? Type::I64 : load.type;
    const auto block = targetOf(load.a, start, entries.offsets, sizeOf(type)).only();
    const auto column = block ? columnAt(*block, type, start - block->start, entries.offsets) : std::nullopt;
    Table &table = tables_[&load];
    if (column && worthwhile.holds(column->count) && !changing_.contains(block->start))
      table.ranges = memory_.scan(entries.offsets.exact ? *column : column->rounded());
    if (table.ranges != nullptr && load.op == Op::LoadPointer && table.ranges->hasCommonPointers) {
      const Values rows = withoutNull(table.ranges->at(start - block->start, entries.offsets));
      const auto holder = rows.empty() ? std::nullopt : memory_.find(rows.low());
      // The end of a variable may be the start of the next.
      if (holder && rows.high() < holder->addresses().end + (holder->storage == Storage::Heap ? 1 : 0))
        table.firstRow = rows.low();
    }
  }
  const auto known = tables_.find(&load);
  return known == tables_.end() || known->second.ranges == nullptr ? nullptr : &known->second;
}

Values Evaluator::Table::at(const Reach &entries) const {
  return ranges->at(entries.pointers.addresses[0] - ranges->column().block.start, entries.offsets);
}

Values Evaluator::loadIndices(const Node &node) {
  // A reduction or a temporary whose elements are not known exactly is better off with no bounds at all.
  const bool wanted = node.loops == 0 || (access_ != nullptr && mayBeBlurred(*access_));
  const auto worth = worth_.find(&node);
  if (!wanted || worth == worth_.end()) return Values::unknown();
  const auto entries = footprint_.nodes[node.a].loops == 0 ? Reach{pointersOf(node.a), integersOf(node.b)}
                                                           : locateInRows(node.a, node.b, false);
  if (!entries) return Values::unknown();
  const Table *table = tableOf(node, *entries, {1, worth->second});
  return table == nullptr ? Values::unknown() : table->at(*entries);
}

std::optional<Reach> Evaluator::locateInRows(Expr pointer, Expr offset, bool exactly) {
  const Node &node = footprint_.nodes[pointer];
  if (!scansRows_ || node.op != Op::LoadPointer || node.loops == 0) return std::nullopt;
  const auto entries = footprint_.nodes[node.a].loops == 0 ? Reach{pointersOf(node.a), integersOf(node.b)}
                                                           : locateInRows(node.a, node.b, exactly);
  const Table *table = entries ? tableOf(node, *entries, {manyRows, noHigh}) : nullptr;
  if (table == nullptr || table->firstRow == 0 || (exactly && table->ranges->step().value_or(0) == 0))
    return std::nullopt;
  const Values rows = values::subtract(withoutNull(table->at(*entries)), Values::of(table->firstRow));
  const Values &offsets = integersOf(offset);
  Reach reach{.pointers = {}, .offsets = {}, .spansRows = true};
  reach.pointers.addresses.push_back(table->firstRow);
  reach.offsets = values::add(rows, offsets);
  if ((node.sources & footprint_.nodes[offset].sources) != 0 && !rows.single() && !offsets.single())
    reach.offsets.exact = false;
  return reach;
}

std::optional<Reach> Evaluator::locateInRows(const Access &access) {
  if (!mayBeBlurred(access) || footprint_.nodes[access.pointer].loops == 0) return std::nullopt;
  // Rows that seem to overlap would make writes to them seem to collide. Ragged ones do so in any case.
  const auto isUnknown = [](const Node &node) { return node.op == Op::Unknown; };
  const bool exactly = access.verb != Verb::Read && !loadsByIteration(footprint_, access.offset) &&
                       !measuresRows(footprint_, access.offset) &&
                       !hasTerm(footprint_, access.offset, isUnknown);
  std::optional<Reach> reach = locateInRows(access.pointer, access.offset, exactly);
  // Other allocations lie among joined rows, and a write must not seem to cover those.
  if (reach && access.verb != Verb::Read && find(reach->pointers.addresses[0])->slot != 0)
    return std::nullopt;
  return reach;
}

std::vector<Run> Evaluator::surroundingsOf(Expr pointer) const {
  const auto table = tables_.find(&footprint_.nodes[pointer]);
  const IndexRanges *ranges = table == tables_.end() ? nullptr : table->second.ranges;
  if (ranges == nullptr || !ranges->hasCommonPointers) return {allAddresses};
  const Column &column = ranges->column();
  const Values entries = Values::between(0, column.stride * (column.count - 1), column.stride);
  std::vector<Run> zones;
  const Values values = withoutNull(ranges->at(column.first, entries));
  for (const Box &rows : values.boxes) {
    if (rows.low() < allAddresses.begin || rows.high() >= allAddresses.end) return {allAddresses};
    zones.push_back(memory_.surroundings(rows.low(), allAddresses)
                        .joined(memory_.surroundings(rows.high(), allAddresses)));
  }
  return zones;
}

bool Evaluator::hasEvenRows(Expr pointer) const {
  const auto table = tables_.find(&footprint_.nodes[pointer]);
  return table != tables_.end() && table->second.firstRow != 0 &&
         table->second.ranges->step().value_or(0) != 0;
}

} // namespace hpdl
