// Bounds reads such as `x[col[k]]` by what the index arrays hold.
#include "evaluate/IndexRanges.h"
#include "plan/Draft.h"

#include <set>

namespace hpdl {

bool mayScanIndices(const Footprint &footprint) {
  return footprint.kind == Footprint::Kind::Independent &&
         std::ranges::any_of(footprint.nodes,
                             [](const Node &node) { return node.op == Op::Load && node.loops != 0; });
}

void boundIndirectReads(Draft &draft) {
  // A scan must cost less than the gather that it saves, in case the indices change before every loop.
  constexpr Int entriesPerByte = 8, bytesPerStretch = 4 * sizeof(IndexRanges::Extremes),
                mostStretches = Int{1} << 14, stretchesPerRank = 64;
  const std::vector<Block> &blocks = draft.uses.blocks();
  std::set<Address> changing;
  std::map<const Access *, Int> staleBytes;
  for (const Use &use : draft.uses.all()) {
    const Block &block = blocks[use.block];
    if (use.access->verb != Verb::Read)
      changing.insert(block.start);
    else if (maySpread(block) && draft.dependsOnIndex(*use.access))
      staleBytes[use.access] += draft.store.state(block).stale.bytes();
  }
  for (const auto &[access, stale] : staleBytes) {
    if (stale == 0) continue;
    const Int ranks = draft.ranks.size, worth = entriesPerByte * stale;
    const Int stretches =
        std::max(std::min(stale / bytesPerStretch, mostStretches), stretchesPerRank * ranks);
    draft.evaluator.scanIndices(*access, allIterations(draft.counts), [&](const Column &column) {
      const bool pays = maySpread(column.block) && column.count / ranks <= worth;
      return pays && !changing.contains(column.block.start) ? draft.store.scan(column, stretches) : nullptr;
    });
  }
}

} // namespace hpdl
