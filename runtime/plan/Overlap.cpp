// Finds the iterations that can run while a halo travels.
#include "plan/PlanBuilder.h"

namespace hpdl {
namespace {

/// Reductions, temporaries and output need each rank's iterations in their order.
bool mayReorder(const PlanBuilder &builder) {
  const auto isPlain = [](const Access &access) {
    return access.verb == Verb::Read || (access.verb == Verb::Write && !access.uniform);
  };
  return builder.footprint.kind == Footprint::Kind::Independent && !builder.footprint.effects &&
         !builder.keepsOrder && !builder.plan.undo && !builder.footprint.anything &&
         builder.plan.merges.empty() && builder.plan.containers.empty() &&
         std::ranges::all_of(builder.footprint.accesses, isPlain) &&
         std::ranges::all_of(builder.distributions,
                             [](const Distribution &distribution) { return distribution.cycle == 0; });
}

bool meets(const Use &use, Address start, const std::map<int, std::vector<Part>> &byPeer) {
  for (const auto &[peer, parts] : byPeer)
    for (const Part &part : parts)
      if (part.start == start && regionOf(std::array{&use}, part.region.hull()).overlaps(part.region))
        return true;
  return false;
}

} // namespace

void planOverlap(PlanBuilder &builder) {
  const Transfers &before = builder.plan.before;
  if ((before.sends.empty() && before.receives.empty()) || builder.footprint.ordered || !mayReorder(builder))
    return;
  const std::vector<Iterations> mine = builder.plan.schedule->iterationsOf(builder.ranks.me);
  if (mine.size() != 1) return;
  const Run all{mine[0][0].low(), mine[0][0].high() + 1};

  const auto isClear = [&](Run run) {
    Iterations some = mine[0];
    some[0] = {.base = run.begin};
    some[0].extend(1, run.size());
    return std::ranges::none_of(builder.uses.of({&some, 1}, [](const Access &) { return true; }),
                                [&](const Use &use) {
                                  const Address start = builder.blocks[use.block].block.start;
                                  return meets(use, start, before.receives) ||
                                         (isWrite(*use.access) && meets(use, start, before.sends));
                                });
  };
  const Int middle = all.begin + all.size() / 2;
  if (!isClear({middle, middle + 1})) return;
  for (Int margin = 1; 4 * margin <= all.size(); margin *= 4) {
    Run interior{all.begin + margin, all.end - margin};
    if (!isClear(interior)) continue;
    if (isClear({all.begin, interior.begin})) interior.begin = all.begin;
    if (isClear({interior.end, all.end})) interior.end = all.end;
    builder.plan.interior = interior;
    return;
  }
}

} // namespace hpdl
