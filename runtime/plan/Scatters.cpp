// Finds the writes at which all the iterations of a loop may meet, as `w[f(x[i])] = e` does if `f` gives one
// value.
#include "plan/PlanBuilder.h"

namespace hpdl {
namespace {

bool isPicked(const Access &access) { return access.times != noExpr; }

bool isFlag(const Access &access) { return access.verb == Verb::Reduce && access.rule == Rule::Flag; }

/// By block: what the first iteration, the last and one between them may all write with such accesses.
std::map<int, Region> commonPlaces(const PlanBuilder &builder,
                                   const std::function<bool(const Access &)> &wanted) {
  std::map<int, Region> common;
  if (std::ranges::none_of(builder.footprint.accesses, wanted)) return common;
  for (const int half : {0, 1, 2}) {
    Iterations one;
    for (int loop = 0; loop < maxCollapse; ++loop) {
      const Int at = (builder.counts[loop] - 1) * half / 2;
      one[loop] = iterationsIn({at, at + 1}, builder.counts)[0];
    }
    std::map<int, Region> written;
    for (const Use &use : builder.uses.of({&one, 1}, wanted)) written[use.block] |= use.pattern.region();
    if (half == 0) common = written;
    for (auto &[block, region] : common) region = region & written[block];
    std::erase_if(common, [](const auto &entry) { return entry.second.empty(); });
  }
  return common;
}

/// The most writes that an iteration makes, if all the changes in the block come from one scatter.
std::optional<Int> timesOf(PlanBuilder &builder, const std::vector<const Use *> &writes) {
  const Footprint &footprint = builder.footprint;
  Int most = 0;
  for (const Use *use : writes) {
    const Access &access = *use->access;
    if (!isPicked(access) || !isSame(footprint, access.pointer, footprint, writes[0]->access->pointer))
      return std::nullopt;
    const Values times = builder.evaluator.integers(access.times);
    if (times.single() == -1) return std::nullopt;
    if (!times.empty()) most = std::max(most, times.high());
  }
  return most;
}

/// Iterations that have elements of their own seldom change fewer than this at one home.
Int fewForAnyLoop(const PlanBuilder &builder) {
  const auto [outer, middle, inner] = builder.counts;
  return ceilDiv(outer * middle * inner, Int{4} * builder.ranks.size);
}

} // namespace

void findScatters(PlanBuilder &builder) {
  if (builder.counts == Counts{1, 1, 1} || builder.footprint.ordered) return;
  // A container at a fixed place is known to be a temporary, or else it belongs to one task.
  const auto resizesOwn = [&](const Access &access) {
    return resizes(access) && !access.uniform && builder.dependsOnIndex(access);
  };
  for (const auto &[k, common] : commonPlaces(builder, resizesOwn)) builder.blocks[k].mayHideTemporary = true;
  // The rows of a table are one scatter, so each goes by the first of its accesses.
  std::map<const Access *, Scatter> found;
  for (const auto &[k, common] : commonPlaces(builder, isPicked)) {
    BlockPlan &block = builder.blocks[k];
    const std::vector<const Use *> writes = block.usesWhere([&](const Use &use) {
      return PlanBuilder::merges(use) || (isFlag(*use.access) && common.overlaps(use.pattern.hull()));
    });
    constexpr Int endless = Int{1} << 40;
    const std::optional<Int> times = timesOf(builder, writes);
    block.hasEndlessScatter = times >= endless;
    block.mayHideTemporary |= !times || block.hasEndlessScatter;
    if (times.value_or(0) == 0) continue;
    Scatter &scatter = found[writes[0]->access];
    scatter.starts.insert(block.block.start);
    scatter.writes = block.hasEndlessScatter ? fewForAnyLoop(builder) : *times;
    for (const Use *use : writes) scatter.width = std::max(scatter.width, use->access->width);
  }
  for (auto &[access, scatter] : found) builder.plan.scatters.push_back(std::move(scatter));
}

} // namespace hpdl
