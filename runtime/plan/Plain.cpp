// Replicated code: whatever it touches becomes current on every rank.
#include "plan/Plan.h"
#include "plan/Uses.h"

namespace hpdl {

Plan planPlain(const Footprint &footprint, std::span<const Int> arguments, Ranks ranks, Store &store) {
  Plan plan;
  Evaluator evaluator(footprint, arguments, store);
  const Uses uses(evaluator, {});
  const bool pointsAnywhere = std::ranges::any_of(footprint.accesses, [&](const Access &access) {
    return uses.writesAnywhere() && evaluator.pointers(access.pointer).unknown;
  });
  if (uses.readsAnything() || pointsAnywhere || uses.steersItself()) {
    plan.obstacle = "its accesses cannot be bounded";
    return plan;
  }
  std::vector<std::vector<const Use *>> byBlock(uses.blocks().size());
  for (const Use &use : uses.all()) byBlock[use.block].push_back(&use);
  for (std::size_t k = 0; k < byBlock.size(); ++k) {
    const Block &block = uses.blocks()[k];
    if (!maySpread(block)) continue;
    const State &before = store.state(block);
    const Region touched = regionOf(byBlock[k], before.stale.hull()) & before.stale;
    if (touched.empty()) continue;
    plan.digest = mixHash(plan.digest, touched.hash());
    gather(block, plan.changes.emplace_back(block, before).second, touched, ranks, plan.before);
  }
  return plan;
}

} // namespace hpdl
