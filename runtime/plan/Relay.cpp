// A plain loop that reads spread arrays and changes only variables, as a checksum or a search does. It can
// visit the data, where otherwise every rank would have to fetch all of it.
#include "plan/PlanBuilder.h"

namespace hpdl {

bool isWorthRelaying(const PlanBuilder &builder) {
  // To hand on the variables takes about as long as to send this much.
  constexpr Int bytesPerHandover = 4096;
  Int saved = 0, needed = 0;
  for (const BlockPlan &block : builder.blocks) {
    const Region &stale = block.state.stale;
    if (stale.empty()) continue;
    const auto bytesOf = [&](bool moves) {
      const auto reads = block.usesWhere([&](const Use &use) {
        const bool isBounded = !use.pattern.unbounded() && !loadsIndex(builder.footprint, use.access->offset);
        return moves == (isBounded && builder.dependsOnIndex(*use.access));
      });
      return (regionOf(reads, stale.hull()) & stale).bytes();
    };
    saved += bytesOf(true);
    needed += bytesOf(false);
  }
  return builder.counts[0] >= builder.ranks.size && saved >= needed + bytesPerHandover * builder.ranks.size &&
         saved > 2 * needed;
}

void planRelay(PlanBuilder &builder) {
  const Schedule &schedule = *builder.plan.schedule;
  RelayPlan &relay = builder.plan.relay.emplace();
  const Int mine = schedule.orderOf(builder.ranks.me);
  if (mine == noHigh) return;
  std::map<Int, int> turns;
  for (int rank = 0; rank < builder.ranks.size; ++rank) turns[schedule.orderOf(rank)] = rank;
  turns.erase(noHigh);
  const auto turn = turns.find(mine);
  for (const BlockPlan &block : builder.blocks) {
    const Region carried =
        regionOf(block.usesWhere([](const Use &use) { return use.access->verb == Verb::Scratch; }));
    if (turn != turns.begin()) relay.in.receive(std::prev(turn)->second, block.block.start, carried);
    if (std::next(turn) != turns.end()) relay.out.send(std::next(turn)->second, block.block.start, carried);
  }
}

} // namespace hpdl
