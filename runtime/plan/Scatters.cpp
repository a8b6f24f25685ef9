// Finds the writes at which all the iterations of a loop may meet, as `w[f(x[i])] = e` does if `f` gives one
// value.
#include "plan/PlanBuilder.h"

namespace hpdl {
namespace {

bool isPicked(const Access &access) { return access.times != noExpr; }

/// By block: what the first iteration, the last and one between them may all write.
std::map<int, Region> commonPlaces(const PlanBuilder &builder) {
  std::map<int, Region> common;
  for (const int half : {0, 1, 2}) {
    Iterations one;
    for (int loop = 0; loop < maxCollapse; ++loop) {
      const Int at = (builder.counts[loop] - 1) * half / 2;
      one[loop] = iterationsIn({at, at + 1}, builder.counts)[0];
    }
    std::map<int, Region> written;
    for (const Use &use : builder.uses.of({&one, 1}, isPicked)) written[use.block] |= use.pattern.region();
    if (half == 0) common = written;
    for (auto &[block, region] : common) region = region & written[block];
    std::erase_if(common, [](const auto &entry) { return entry.second.empty(); });
  }
  return common;
}

/// An array in which iterations also have elements of their own is no temporary.
bool mayBeTemporary(const PlanBuilder &builder, const BlockPlan &block) {
  return std::ranges::all_of(block.uses, [&](const Use *use) {
    return !PlanBuilder::merges(*use) ||
           (isPicked(*use->access) && !builder.evaluator.guesses.contains(use->access));
  });
}

/// Iterations that have elements of their own seldom change fewer than this at one home.
Int fewForAnyLoop(const PlanBuilder &builder) {
  const auto [outer, middle, inner] = builder.counts;
  return ceilDiv(outer * middle * inner, Int{4} * builder.ranks.size);
}

} // namespace

void findScatters(PlanBuilder &builder) {
  if (builder.counts == Counts{1, 1, 1} || std::ranges::none_of(builder.footprint.accesses, isPicked)) return;
  // The rows of a table are one scatter, so each goes by the first of its accesses.
  std::map<const Access *, std::pair<Scatter, std::map<Expr, Int>>> found;
  for (const auto &[k, common] : commonPlaces(builder)) {
    BlockPlan &block = builder.blocks[k];
    if (!mayBeTemporary(builder, block)) continue;
    const std::vector<const Use *> writes = block.usesWhere(PlanBuilder::merges);
    auto &[scatter, timesByPointer] = found[writes[0]->access];
    scatter.starts.insert(block.block.start);
    for (const Use *use : writes) {
      constexpr Int endless = Int{1} << 40;
      const Values times = builder.evaluator.integers(use->access->times);
      const Int most = times.empty() ? 0 : std::max<Int>(times.high(), 0);
      block.hasEndlessScatter |= most >= endless;
      timesByPointer[use->access->pointer] = most >= endless ? fewForAnyLoop(builder) : most;
      scatter.width = std::max(scatter.width, use->access->width);
    }
  }
  for (auto &[access, entry] : found) {
    auto &[scatter, timesByPointer] = entry;
    for (const auto &[pointer, times] : timesByPointer) scatter.writes += times;
    builder.plan.scatters.push_back(std::move(scatter));
  }
}

} // namespace hpdl
