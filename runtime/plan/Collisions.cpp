// Looks, before a loop runs, for iterations that change one element, each from its old value.
#include "plan/PlanBuilder.h"

#include <set>

namespace hpdl {
namespace {

/// By block.
std::map<int, std::vector<const Use *>> grouped(const std::vector<Use> &uses) {
  std::map<int, std::vector<const Use *>> groups;
  for (const Use &use : uses) groups[use.block].push_back(&use);
  return groups;
}

Run hullOf(const std::vector<const Use *> &uses) {
  Run hull;
  for (const Use *use : uses) hull = hull.joined(use->pattern.hull());
  return hull;
}

void doubt(PlanBuilder &builder, BlockPlan &block) {
  block.mayCollide = true;
  // Such a write has no twin in which a collision would show.
  for (const Use *use : block.uses)
    if (use->access->inPlace && use->access->must) builder.refuse(*use->access, Reason::Collision);
}

/// Compares what the iterations before `cut` write in place with what the others do.
void checkCut(PlanBuilder &builder, int loop, Int cut) {
  const auto usesIn = [&](Run run) {
    Iterations some = allIterations(builder.counts);
    some[loop] = iterationsIn(run, builder.counts)[0];
    return builder.uses.of({&some, 1}, [](const Access &access) { return access.inPlace; });
  };
  const std::vector<Use> earlier = usesIn({0, cut}), later = usesIn({cut, builder.counts[loop]});
  auto others = grouped(later);
  for (const auto &[block, uses] : grouped(earlier)) {
    const Run common = hullOf(uses) & hullOf(others[block]);
    if (common.empty() || !regionOf(uses, common).overlaps(regionOf(others[block], common))) continue;
    doubt(builder, builder.blocks[block]);
  }
}

/// Two entries of a table of pointers may be equal.
void checkRows(PlanBuilder &builder, const Access &access) {
  if (builder.evaluator.hasEvenRows(access.pointer)) return;
  std::vector<Address> rows =
      builder.evaluator.pointers(access.pointer, allIterations(builder.counts)).addresses;
  std::ranges::sort(rows);
  std::set<int> blocks;
  const auto uses = std::ranges::equal_range(builder.uses.all(), &access, {}, &Use::access);
  for (std::size_t k = 1; k < rows.size(); ++k) {
    if (rows[k] != rows[k - 1] || rows[k] == 0) continue;
    if (const auto target = builder.uses.target(access, rows[k]))
      blocks.insert(target->first);
    else if (!uses.empty() && uses.front().block == uses.back().block)
      blocks.insert(uses.front().block); // A scanned table stands for its one allocation.
  }
  for (const int block : blocks) doubt(builder, builder.blocks[block]);
}

} // namespace

// Data picks among fewer elements than there are iterations, and one that leaves an element as it was would
// hide that they meet.
const Access *findCrowdedUpdate(const Footprint &footprint, const Uses &uses, const Counts &counts) {
  const Iterations first{};
  for (const Access &access : footprint.accesses) {
    if (!access.readModifyWrite || isRestored(access)) continue;
    const auto elementsIn = [&](const std::vector<Use> &some) {
      Int bytes = 0;
      for (const Use &use : some) bytes += use.access == &access ? use.pattern.region().bytes() : 0;
      return bytes / access.width;
    };
    const Int all = elementsIn(uses.all());
    if (all > 0 && all < counts[0] &&
        elementsIn(uses.of({&first, 1}, [&](const Access &one) { return &one == &access; })) == all)
      return &access;
  }
  return nullptr;
}

/// Whether the index itself is part of the subscript, and not only of an address that data is loaded from.
static bool addsIndex(const Footprint &footprint, Expr expr) {
  const Node &node = footprint.nodes[expr];
  constexpr Op through[] = {Op::Add, Op::Subtract, Op::Multiply, Op::Min, Op::Max};
  if (std::ranges::count(through, node.op) == 0) return node.a == noExpr && node.loops != 0;
  return addsIndex(footprint, node.a) || addsIndex(footprint, node.b);
}

/// Whether a subscript that should move gives each iteration of the loop the same bytes, as `w[i * stride]`
/// does with a stride of 0. It is a temporary after all.
static bool standsStill(const PlanBuilder &builder, const Access &access, int loop) {
  const Footprint &footprint = builder.footprint;
  const unsigned loops = footprint.nodes[access.offset].loops | footprint.nodes[access.pointer].loops;
  const bool shouldMove = (loops >> loop & 1) != 0 || (loops != 0 && access.must && !footprint.ordered);
  if (access.verb != Verb::Write || (access.when != noExpr && footprint.nodes[access.when].loops != 0) ||
      !shouldMove || builder.counts[loop] < 2)
    return false;
  const auto all = std::ranges::equal_range(builder.uses.all(), &access, {}, &Use::access);
  const auto isAlike = [&](const Use &use) {
    return use.block == all[0].block && use.pattern.hull() == all[0].pattern.hull();
  };
  if (all.empty() || !std::ranges::all_of(all, isAlike)) return false;
  if (all[0].pattern.hull().size() == access.width) return true;
  const bool isExact = all[0].pattern.exact(),
             isNarrow = all[0].pattern.hull().size() < builder.counts[loop] * access.width &&
                        2 * all[0].pattern.hull().size() < builder.uses.blocks()[all[0].block].size;
  if (!isExact && !(isNarrow && addsIndex(footprint, access.offset))) return false;
  Iterations some = allIterations(builder.counts);
  some[loop] = iterationsIn({0, 1}, builder.counts)[0];
  const std::vector<Use> first =
      builder.uses.of({&some, 1}, [&](const Access &one) { return &one == &access; });
  return first.size() == 1 && isAlike(first[0]) &&
         (!isExact || (first[0].pattern.exact() && first[0].pattern.region() == all[0].pattern.region()));
}

void findCollisions(PlanBuilder &builder) {
  if (builder.footprint.kind != Footprint::Kind::Independent) return;
  for (const Access &access : builder.footprint.accesses)
    for (int loop = 0; loop < maxCollapse; ++loop)
      if (standsStill(builder, access, loop)) builder.refuse(access, Reason::CrowdedUpdate);
  if (builder.footprint.ordered) return;

  if (std::ranges::none_of(builder.footprint.accesses, &Access::inPlace)) return;
  for (const Access &access : builder.footprint.accesses)
    if (access.inPlace && builder.footprint.nodes[access.pointer].loops != 0) checkRows(builder, access);
  // Subscripts that move evenly meet in the middle if they meet at all. Tasks are few, and all differ.
  constexpr Int few = 16;
  for (int loop = 0; loop < maxCollapse; ++loop) {
    const Int count = builder.counts[loop];
    const Run cuts = count <= few ? Run{1, count} : Run{count / 2, count / 2 + 1};
    for (Int cut = cuts.begin; cut < cuts.end; ++cut) checkCut(builder, loop, cut);
  }
}

} // namespace hpdl
