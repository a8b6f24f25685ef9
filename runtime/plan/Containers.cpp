// Finds the strings and vectors that a construct may resize, and makes their elements whole on every rank.
#include "plan/PlanBuilder.h"

#include <set>

namespace hpdl {
namespace {

/// A set of offsets that was rounded to a finer lattice no longer says where each container starts.
bool showsStarts(const Use &use) {
  const Pattern &pattern = use.pattern;
  const Int width = use.access->width;
  return !pattern.unbounded() && (pattern.exact() || pattern.lattice() == 0 || pattern.lattice() >= width) &&
         std::ranges::all_of(pattern.region().runs(), [&](Run run) { return run.size() % width == 0; });
}

void listContainers(PlanBuilder &builder, std::size_t index, std::set<Address> &seen) {
  BlockPlan &block = builder.blocks[index];
  const auto resized = block.usesWhere([](const Use &use) { return resizes(*use.access); });
  if (resized.empty()) return;
  const Region others = regionOf(block.usesWhere([](const Use &use) {
    return use.access->verb != Verb::Read && use.access->verb != Verb::Private && !resizes(*use.access);
  }));
  for (const Use *use : resized) {
    const Access &access = *use->access;
    const Region region = use->pattern.region();
    if (!showsStarts(*use) || region.overlaps(others))
      return builder.refuse(access, Reason::UnplacedContainer);
    // A short string lies inside the object.
    gather(block.block, block.state, region, builder.ranks, builder.plan.before);
    for (Run run : region.runs())
      for (Address at = block.block.start + run.begin; at < block.block.start + run.end; at += access.width)
        if (seen.insert(at).second) builder.plan.containers.push_back({at, &access});
  }
}

} // namespace

void planContainers(PlanBuilder &builder) {
  std::set<Address> seen, used;
  for (std::size_t index = 0; index < builder.blocks.size(); ++index) listContainers(builder, index, seen);
  if (seen.empty()) return;
  for (const BlockPlan &block : builder.blocks) used.insert(block.block.start);

  for (const Container &container : builder.plan.containers) {
    // Both kinds start with the pointer to their elements.
    Address elements = 0;
    if (!builder.store.load(container.address, &elements, sizeof elements) || elements == 0 ||
        Run{container.address, container.address + container.access->width}.holds(elements))
      continue;
    const std::optional<Block> buffer = builder.store.find(elements);
    if (!buffer) continue;
    if (buffer->slot != 0) return builder.needSeparated(*buffer);
    if (used.contains(buffer->start)) return builder.refuse(*container.access, Reason::AliasedContainer);
    const State &state = builder.store.state(*buffer);
    if (state.layout->pieces().empty()) continue;
    State &whole = builder.plan.changes.emplace_back(*buffer, state).second;
    relayout(*buffer, whole, Region(Run{0, buffer->size}), {}, builder.ranks, builder.plan.before);
  }
}

} // namespace hpdl
