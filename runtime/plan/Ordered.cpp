// Nobody has asserted anything of an `ordered` loop, so the addresses decide whether and how it is shared.
#include "plan/Dependences.h"
#include "plan/PlanBuilder.h"

namespace hpdl {
namespace {

bool changes(const Access &access) { return access.verb != Verb::Read || access.total; }
bool isCombined(const Access &access) { return access.verb == Verb::Update || access.verb == Verb::Reduce; }

/// Whether it is known what follows if the two touch the same bytes. The compiler has compared the accesses
/// through each pointer, and the distances between plain reads and writes are found here.
bool mayMeet(const Footprint &footprint, const Access &changing, const Access &other, bool scans) {
  const bool samePointer = isSame(footprint, changing.pointer, footprint, other.pointer);
  if (changing.verb == Verb::Write) return changes(other) || !scans || samePointer;
  if (isCombined(changing) && isCombined(other)) return true;
  return samePointer && (other.verb != Verb::Write || changing.total || changing.verb == Verb::Place ||
                         changing.verb == Verb::With);
}

bool overlap(const Use &a, const Use &b) {
  const Run common = a.pattern.hull() & b.pattern.hull();
  return !common.empty() && a.pattern.region(common).overlaps(b.pattern.region(common));
}

/// The addresses of each access that lies in no known allocation.
std::vector<std::pair<const Access *, Region>> straysOf(const PlanBuilder &builder) {
  std::vector<std::pair<const Access *, Region>> strays;
  for (const Access &access : builder.footprint.accesses) {
    if (std::ranges::binary_search(builder.uses.all(), &access, {}, &Use::access)) continue;
    std::vector<Run> hulls;
    for (const Reach &reach : builder.evaluator.reach(access, allIterations(builder.counts)))
      for (const Address pointer : reach.pointers.addresses)
        if (pointer != 0 && !builder.uses.target(access, pointer)) {
          const Run hull = hullOf(pointer, reach.offsets, access.width);
          hulls.push_back(reach.offsets.exact ? hull : hull & builder.store.surroundings(pointer, hull));
        }
    if (!hulls.empty()) strays.emplace_back(&access, Region(std::move(hulls)));
  }
  return strays;
}

/// An access that may change what another touches, in a way that nothing accounts for.
const Access *findAlias(const PlanBuilder &builder, bool scans) {
  const auto strays = straysOf(builder);
  for (const Use &use : builder.uses.all()) {
    if (!changes(*use.access)) continue;
    const BlockPlan &block = builder.blocks[use.block];
    const auto isAlias = [&](const Use *other) {
      return !mayMeet(builder.footprint, *use.access, *other->access, scans) && overlap(use, *other);
    };
    const auto isMet = [&](const auto &stray) {
      return stray.second.overlaps(block.block.addresses()) &&
             stray.second.overlaps(use.pattern.region().shifted(block.block.start));
    };
    if (std::ranges::any_of(block.uses, isAlias) || std::ranges::any_of(strays, isMet) ||
        (block.block.storage != Storage::Object && builder.uses.unplaced().overlaps(block.block.addresses())))
      return use.access;
  }
  for (const auto &[access, addresses] : strays)
    for (const auto &[other, others] : strays)
      if (changes(*access) && !mayMeet(builder.footprint, *access, *other, scans) &&
          addresses.overlaps(others))
        return access;
  return nullptr;
}

} // namespace

void planOrdered(PlanBuilder &builder) {
  if (builder.plan.obstacle) return;
  const bool scans = std::ranges::any_of(builder.footprint.accesses, &Access::total);
  AffineAccesses accesses(builder.evaluator, builder.uses, builder.counts);
  const Access *alias = findAlias(builder, scans);
  if (alias == nullptr) alias = accesses.findAlias();
  if (alias != nullptr) return builder.refuse(*alias, Reason::UnknownDistance);

  const Dependences dependences = findDependences(accesses.all());
  if (scans && dependences.rows > 0)
    builder.plan.obstacle = {Reason::ScanWithDependence};
  else if (scans)
    planScan(builder, accesses);
  else if (dependences.rows > 0)
    planPipeline(builder, accesses, dependences);
}

} // namespace hpdl
