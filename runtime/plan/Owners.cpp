// A plain loop over spread data. Nobody has asserted that it is independent, so that is proved here, from the
// real addresses; then it runs where its results live, and need not gather anything.
#include "plan/PlanBuilder.h"

namespace hpdl {
namespace {

bool isSame(const Footprint &footprint, Expr a, Expr b) {
  if (a == b || a == noExpr || b == noExpr) return a == b;
  const Node &x = footprint.nodes[a], &y = footprint.nodes[b];
  return x.op == y.op && x.op != Op::Unknown && x.value == y.value && x.type == y.type &&
         isSame(footprint, x.a, y.a) && isSame(footprint, x.b, y.b) && isSame(footprint, x.c, y.c);
}

using Regions = std::map<int, Region>;

Regions regionsOf(const std::vector<Use> &uses, const Access &access) {
  std::map<int, std::vector<const Use *>> byBlock;
  for (const Use &use : uses)
    if (use.access == &access) byBlock[use.block].push_back(&use);
  Regions regions;
  for (const auto &[block, some] : byBlock) regions[block] = regionOf(some);
  return regions;
}

Int bytesIn(const Regions &regions) {
  Int bytes = 0;
  for (const auto &[block, region] : regions) bytes += region.bytes();
  return bytes;
}

} // namespace

// Each iteration writes as many bytes as the first, so their sum shows whether any two meet.
bool isIndependent(const PlanBuilder &builder) {
  const Footprint &footprint = builder.footprint;
  const Int iterations = builder.counts[0] * builder.counts[1] * builder.counts[2];
  if (std::ranges::any_of(builder.uses.all(),
                          [](const Use &use) { return isWrite(*use.access) && !use.surelyWrites(); }) ||
      std::ranges::any_of(builder.blocks, [&](const BlockPlan &block) {
        return builder.uses.unplaced().overlaps(block.block.addresses());
      }))
    return false;
  const Iterations first{};
  const std::vector<Use> ofFirst = builder.uses.of({&first, 1}, isWrite);
  std::vector<Regions> regions;
  regions.reserve(footprint.accesses.size());
  for (const Access &access : footprint.accesses) regions.push_back(regionsOf(builder.uses.all(), access));
  for (std::size_t w = 0; w < regions.size(); ++w) {
    const Access &write = footprint.accesses[w];
    if (!isWrite(write)) continue;
    if (bytesIn(regions[w]) != iterations * bytesIn(regionsOf(ofFirst, write))) return false;
    for (std::size_t k = 0; k < regions.size(); ++k) {
      const Access &other = footprint.accesses[k];
      if (other.width == write.width && isSame(footprint, other.pointer, write.pointer) &&
          isSame(footprint, other.offset, write.offset))
        continue;
      for (const auto &[block, region] : regions[k])
        if (const auto written = regions[w].find(block);
            written != regions[w].end() && written->second.overlaps(region))
          return false;
    }
  }
  return true;
}

bool mayRunOnOwners(const PlanBuilder &builder) {
  bool wouldFetch = false;
  for (const BlockPlan &block : builder.blocks)
    for (const Use *use : block.uses) {
      if (isWrite(*use->access) && !block.state.layout->covered().covers(use->pattern.region())) return false;
      wouldFetch = wouldFetch || regionOf({&use, 1}, block.state.stale.hull()).overlaps(block.state.stale);
    }
  return wouldFetch && isIndependent(builder);
}

std::optional<Distributions> distributeToFirstOwner(const PlanBuilder &builder) {
  for (const Use &use : builder.uses.all()) {
    if (!isWrite(*use.access) || use.pattern.hull().empty()) continue;
    // To list all the homes would take as long as there are ranks.
    const Layout &layout = *builder.blocks[use.block].state.layout;
    const Region homed = use.pattern.region() & layout.covered();
    if (homed.empty()) break;
    const Run hull = homed.hull();
    const int home = layout.byHome(Region(Run{hull.begin, hull.begin + 1})).begin()->first;
    if (!layout.ownedBy(home, hull).covers(homed)) break;
    Distributions distributions{Distribution::whole(builder.counts[0]), Distribution::whole(1),
                                Distribution::whole(1)};
    distributions[0].extent = distributions[0].parts = builder.ranks.size;
    distributions[0].scale = 0;
    distributions[0].shift = home;
    return distributions;
  }
  return std::nullopt;
}

} // namespace hpdl
