// Bounds reads such as `x[col[k]]` by what the index arrays hold.
#include "evaluate/IndexRanges.h"
#include "plan/PlanBuilder.h"

#include <set>

namespace hpdl {

bool mayScanIndices(const Footprint &footprint) {
  return footprint.kind == Footprint::Kind::Independent &&
         std::ranges::any_of(footprint.nodes,
                             [](const Node &node) { return node.op == Op::Load && node.loops != 0; });
}

void boundIndirectReads(PlanBuilder &builder) {
  // A scan must cost less than the gather that it saves, in case the indices change before every loop.
  constexpr Int entriesPerByte = 8, bytesPerStretch = 4 * sizeof(IndexRanges::Extremes),
                mostStretches = Int{1} << 14, stretchesPerRank = 64;
  const std::vector<Block> &blocks = builder.uses.blocks();
  std::set<Address> changing;
  std::map<const Access *, Int> staleBytes;
  for (const Use &use : builder.uses.all()) {
    const Block &block = blocks[use.block];
    if (use.access->verb != Verb::Read)
      changing.insert(block.start);
    else if (maySpread(block) && builder.dependsOnIndex(*use.access))
      staleBytes[use.access] += builder.store.state(block).stale.bytes();
  }
  for (const auto &[access, stale] : staleBytes) {
    if (stale == 0) continue;
    const Int ranks = builder.ranks.size, worth = entriesPerByte * stale;
    const Int stretches =
        std::max(std::min(stale / bytesPerStretch, mostStretches), stretchesPerRank * ranks);
    builder.evaluator.scanIndices(*access, allIterations(builder.counts), [&](const Column &column) {
      const bool pays = maySpread(column.block) && column.count / ranks <= worth;
      return pays && !changing.contains(column.block.start) ? builder.store.scan(column, stretches) : nullptr;
    });
  }
}

} // namespace hpdl
