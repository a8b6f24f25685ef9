// Finds the iterations that can run while a halo travels.
#include "plan/Draft.h"

namespace hpdl {
namespace {

/// Reductions, temporaries and output need each rank's iterations in their order.
bool mayReorder(const Draft &draft) {
  const auto isPlain = [](const Access &access) {
    return access.verb == Verb::Read || (access.verb == Verb::Write && !access.uniform);
  };
  return draft.footprint.kind == Footprint::Kind::Independent && !draft.footprint.effects &&
         !draft.footprint.anything && !draft.uses.readsAnything() && draft.plan.merges.empty() &&
         draft.plan.containers.empty() && std::ranges::all_of(draft.footprint.accesses, isPlain) &&
         std::ranges::all_of(draft.deals, [](const Deal &deal) { return deal.cycle == 0; });
}

bool meets(const Use &use, Address start, const std::map<int, std::vector<Part>> &byPeer) {
  for (const auto &[peer, parts] : byPeer)
    for (const Part &part : parts)
      if (part.start == start && regionOf(std::array{&use}, part.region.hull()).overlaps(part.region))
        return true;
  return false;
}

} // namespace

void planOverlap(Draft &draft) {
  const Transfers &before = draft.plan.before;
  if ((before.sends.empty() && before.receives.empty()) || !mayReorder(draft)) return;
  const std::vector<Iterations> mine = draft.plan.schedule->iterationsOf(draft.ranks.me);
  if (mine.size() != 1) return;
  const Run all{mine[0][0].low(), mine[0][0].high() + 1};

  const auto isClear = [&](Run run) {
    Iterations some = mine[0];
    some[0] = {.base = run.begin};
    some[0].extend(1, run.size());
    return std::ranges::none_of(draft.uses.of({&some, 1}, [](const Access &) { return true; }),
                                [&](const Use &use) {
                                  const Address start = draft.blocks[use.block].block.start;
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
    draft.plan.interior = interior;
    return;
  }
}

} // namespace hpdl
