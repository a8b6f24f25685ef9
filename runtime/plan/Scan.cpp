// Finds the running totals of an `ordered` loop, the arrays that they place results in, and what a trial run
// may overwrite.
#include "plan/Dependences.h"
#include "plan/PlanBuilder.h"

namespace hpdl {
namespace {

/// As in `if (keep(a[i])) a[n++] = a[i]`: whether each read stays ahead of all that earlier iterations place.
bool readsStayAhead(const AffineAccesses &accesses, const ScanPlan::Slots &slots, Int bytesPerIteration) {
  return std::ranges::all_of(accesses.all(), [&](const AffineAccess &one) {
    if (one.root != slots.block.start) return true;
    const Affine &offset = one.levels[0];
    return one.access->verb == Verb::Read && offset.slopes[0] >= bytesPerIteration &&
           offset.rest.low() >= slots.first;
  });
}

void addSlots(PlanBuilder &builder, const AffineAccesses &accesses, const Access &access, Int iterations) {
  const auto uses = std::ranges::equal_range(builder.uses.all(), &access, {}, &Use::access);
  const Values offsets = builder.evaluator.integers(access.offset);
  if (uses.empty() || offsets.low() == noLow) return builder.refuse(access, Reason::UnboundedWrite);
  // A pointer to the start of a variable is also taken for the end of the one before, which comes second.
  const Use &use = uses[0];
  const ScanPlan::Slots slots{builder.blocks[use.block].block, use.origin + offsets.low(), access.width};
  if (!Run{0, slots.block.size}.holds(slots.first)) return builder.refuse(access, Reason::UnboundedWrite);

  const bool isBounded = offsets.high() != noHigh;
  const Int each =
      isBounded ? ceilDiv(offsets.high() - offsets.low() + access.width, builder.counts[0]) : noHigh;
  if (access.inPlace && !readsStayAhead(accesses, slots, each))
    return builder.refuse(access, Reason::UnknownDistance);
  ScanPlan &scan = *builder.plan.scan;
  scan.totals.back().slots.push_back(slots);
  const Int end = isBounded ? std::min(slots.first + each * iterations, slots.block.size) : slots.block.size;
  if (iterations > 0) scan.tried |= Region(Run{slots.first, end}).shifted(slots.block.start);
}

void addTotal(PlanBuilder &builder, const Access &access) {
  const auto offsetAt = [&](Int t) {
    return builder.evaluator.integers(access.offset, iterationsIn({t, t + 1}, builder.counts)).single();
  };
  const std::vector<Address> pointers = builder.evaluator.pointers(access.pointer).addresses;
  const Int count = builder.counts[0];
  const auto first = offsetAt(0), second = offsetAt(1), last = offsetAt(count);
  if (pointers.size() != 1 || !first || !second || last != *first + count * (*second - *first))
    return builder.refuse(access, Reason::UnboundedWrite);
  const Address start = pointers[0] + *first;
  // The loop may never get to a counter that is not there.
  const auto block = builder.evaluator.find(start);
  if ((!block || block->storage == Storage::Static) && !builder.store.isWritable(start))
    return builder.refuse(access, Reason::UnboundedWrite);
  builder.plan.scan->totals.push_back({start, *second - *first, access.width, {}});
}

} // namespace

void planScan(PlanBuilder &builder, const AffineAccesses &accesses) {
  ScanPlan &scan = builder.plan.scan.emplace();
  Chunk mine{};
  builder.plan.schedule->advance(builder.ranks.me, mine);
  std::vector<Region> overwritten;
  for (const Use &use :
       builder.uses.of(builder.plan.schedule->iterationsOf(builder.ranks.me), [](const Access &access) {
         return access.verb != Verb::Read && access.verb != Verb::Place;
       }))
    overwritten.push_back(use.pattern.region().shifted(builder.blocks[use.block].block.start));
  scan.tried = Region::unionOf(overwritten);
  for (const Access &access : builder.footprint.accesses) {
    if (access.total) addTotal(builder, access);
    if (access.verb == Verb::Place && !builder.plan.obstacle)
      addSlots(builder, accesses, access, mine[0].size());
  }
}

} // namespace hpdl
