#include "check/Subject.h"

#include "base/Context.h"
#include "platform/Objects.h"

#include <cstdio>

namespace hpdl::check {

Subject::Subject(const Footprint &footprint, std::vector<Int> arguments, const Counts &counts,
                 CheckedMemory &known)
    : footprint(footprint), arguments(std::move(arguments)), counts(counts), known(known),
      evaluator(footprint, this->arguments, known), uses(evaluator, allIterations(counts)) {
  evaluator.stopFetching();
  for (const Use &use : uses.all())
    if (isWrite(*use.access) && known.written(blockOf(use)) == nullptr)
      known.markWritten(blockOf(use), nameOf(use));
}

Region Subject::addresses(const std::vector<Use> &some,
                          const std::function<bool(const Use &)> &wanted) const {
  std::vector<Region> regions;
  for (const Use &use : some)
    if (wanted(use)) regions.push_back(use.pattern.region().shifted(blockOf(use).start));
  return Region::unionOf(regions);
}

std::optional<Block> Subject::blockAt(Address address) const {
  if (const auto block = known.find(address)) return block;
  for (const Variable &variable : footprint.variables) {
    const Block block{arguments[variable.argument], arguments[variable.argument + 1], variable.storage};
    if (block.addresses().holds(address)) return block;
  }
  return std::nullopt;
}

std::string Subject::nameOf(Expr expr) const {
  if (const auto named = footprint.names.find(expr); named != footprint.names.end()) {
    // The compiler numbers names that are taken, as in `rows.1`.
    const std::string &name = named->second;
    const std::size_t last = name.find_last_not_of("0123456789");
    return "'" + (name[last] == '.' ? name.substr(0, last) : name) + "'";
  }
  const Node &node = footprint.nodes[expr];
  if (node.op != Op::LoadPointer) return "the array of the plan " + nameOf(node.a);
  return (node.sources != 0 ? "a row of " : "the array in ") + nameOf(node.a);
}

std::string Subject::nameOf(const Use &use) const { return nameOf(use.access->pointer); }

std::string Subject::place(Address address) const {
  const auto fit = [&](const Use &use) {
    const Block &block = blockOf(use);
    if (!block.addresses().holds(address)) return 0;
    const Region hit = use.pattern.region({address - block.start, address - block.start + 1});
    return 1 + 2 * static_cast<int>(!hit.empty()) + static_cast<int>(writes(use));
  };
  if (const auto use = std::ranges::max_element(uses.all(), {}, fit);
      use != uses.all().end() && fit(*use) > 0) {
    const Access &access = *use->access;
    if (access.width == blockOf(*use).size) return nameOf(*use);
    const bool field = access.text.find("].") != std::string::npos && !access.text.ends_with(']');
    const Int unit = field ? std::max(access.width, use->pattern.lattice()) : access.width;
    return (unit == 1 ? "byte " : "element ") +
           std::to_string(floorDiv(address - blockOf(*use).start - use->origin, unit)) + " of " +
           nameOf(*use);
  }

  const Block block = blockAt(address).value_or(Block{address, 1});
  std::string name = std::string(block.storage == Storage::Heap ? "a heap block" : "a variable") + " of " +
                     std::to_string(block.size) + " bytes";
  if (const char *symbol = platform::symbolAt(bytesAt(block.start))) name = std::string("'") + symbol + "'";
  if (const std::string *earlier = known.written(block)) name = *earlier;
  for (const auto &[expr, word] : footprint.names)
    if (footprint.nodes[expr].op == Op::Variable && arguments[footprint.nodes[expr].value] == block.start)
      name = nameOf(expr);
  return "byte " + std::to_string(address - block.start) + " of " + name;
}

std::string Subject::iteration(IterationNumber number) {
  if (footprint.indices.empty()) return "the 'single'";
  Iterations one;
  for (Int k = maxCollapse - 1, rest = number - 1; k >= 0; rest /= counts[k--])
    one[k].base = rest % counts[k];
  std::string text = "iteration";
  for (const Expr index : footprint.indices)
    text += (index == footprint.indices[0] ? " " : ", ") + footprint.names.at(index) + " = " +
            std::to_string(evaluator.integers(index, one).low());
  return text;
}

void Subject::fail(const std::string &message) const {
  if (context() == Context::Alone) std::fflush(stdout);
  hpdl::fail({footprint.file.c_str(), footprint.line}, "check failed: " + message);
}

} // namespace hpdl::check
