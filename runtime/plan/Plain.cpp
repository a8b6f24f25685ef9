// Replicated code: whatever it touches becomes current on every rank.
#include "plan/PlanBuilder.h"

namespace hpdl {

void gatherUses(const Block &block, State &state, std::span<const Use *const> uses, Ranks ranks, Plan &plan) {
  const Region touched = regionOf(uses, state.stale.hull()) & state.stale;
  if (touched.empty()) return;
  plan.digest = mixHash(plan.digest, touched.hash());
  gather(block, state, touched, ranks, plan.before);
}

Plan planReplicated(const Footprint &footprint, std::span<const Int> arguments, const Counts &counts,
                    Ranks ranks, Store &store) {
  Plan plan;
  Evaluator evaluator(footprint, arguments, store);
  const Uses uses(evaluator, allIterations(counts));
  if ((!uses.unplaced().empty() && store.anySpreadIn(uses.unplaced())) || uses.altersOwnLoads()) {
    plan.obstacle = {Reason::UnboundedAccess};
    return plan;
  }
  plan.streams = streamsOf(evaluator);
  std::vector<std::vector<const Use *>> byBlock(uses.blocks().size());
  for (const Use &use : uses.all()) byBlock[use.block].push_back(&use);
  for (std::size_t k = 0; k < byBlock.size(); ++k) {
    const Block &block = uses.blocks()[k];
    if (!maySpread(block)) continue;
    const State &before = store.state(block);
    if (regionOf(byBlock[k], before.stale.hull()).overlaps(before.stale))
      gatherUses(block, plan.changes.emplace_back(block, before).second, byBlock[k], ranks, plan);
  }
  return plan;
}

} // namespace hpdl
