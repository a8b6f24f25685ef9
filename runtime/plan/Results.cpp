// Plans what every rank has after a construct: reductions, and the last values of temporaries.
#include "evaluate/Scalar.h"
#include "plan/Combine.h"
#include "plan/PlanBuilder.h"

namespace hpdl {
namespace {

/// A last value of this size rides along with the reductions.
constexpr Int smallValue = 64;

/// A last index starts each chunk from an index just outside it, which must not be mistaken for one inside.
bool canKeepLastIndex(const PlanBuilder &builder, Type type) {
  const Reductions &reductions = builder.plan.reductions;
  if (!isInteger(type) || sizeOf(type) == 8) return !isComplex(type);
  const double span =
      std::abs(static_cast<double>(reductions.indexStep)) * static_cast<double>(builder.counts[0]);
  return type != Type::Bool && span < std::ldexp(1.0, static_cast<int>(8 * sizeOf(type)));
}

void addReduction(PlanBuilder &builder, const Use &use, const Region &elements) {
  const Access &access = *use.access;
  const Address start = builder.blocks[use.block].block.start;
  Region fresh = elements;
  for (const Reduction &earlier : builder.plan.reductions.items) {
    if (earlier.start != start || !earlier.elements.overlaps(fresh)) continue;
    // Two names of one flag may be given different values.
    if (earlier.rule != access.rule || access.rule == Rule::Flag || earlier.type != access.type ||
        !earlier.companions.empty())
      builder.refuse(access, Reason::ReducedTwice);
    fresh -= earlier.elements;
  }
  if (access.rule == Rule::LastIndex &&
      (fresh.bytes() != access.width || !canKeepLastIndex(builder, access.type)))
    builder.refuse(access, Reason::UntraceableLastIndex);
  builder.plan.reductions.items.push_back({start, std::move(fresh), access.rule, access.type, {}});
  if (access.rule != Rule::Running) return;
  Iterations second{};
  second[0].base = 1;
  const auto step = builder.evaluator.integers(access.step).single(),
             next = builder.evaluator.integers(access.step, second).single();
  if (!step || !next) return builder.refuse(access, Reason::UnknownStep);
  builder.plan.reductions.items.back().step = *step;
  builder.plan.reductions.items.back().growth = *next - *step;
}

void addCompanion(PlanBuilder &builder, const Use &use, const Region &bytes) {
  auto &items = builder.plan.reductions.items;
  if (items.empty() || !isOrdered(items.back().rule) ||
      items.back().elements.bytes() != sizeOf(items.back().type) || !use.pattern.exact())
    return builder.refuse(*use.access, Reason::StrayCompanion);
  const Address start = builder.blocks[use.block].block.start;
  for (Run run : bytes.runs()) items.back().companions.push_back({start + run.begin, start + run.end});
}

/// For a temporary of unknown extent, only what the last rank changed may travel.
void shareChanges(PlanBuilder &builder, BlockPlan &block, const Region &region, int last) {
  builder.makeIdentical(block, region);
  Merge &merge = builder.plan.merges.emplace_back();
  merge.start = block.block.start;
  if (builder.ranks.me != last) {
    merge.undo = region;
    merge.in.emplace_back(last, region);
  }
  for (int peer = 0; peer < builder.ranks.size && builder.ranks.me == last; ++peer)
    if (peer != last) merge.out[peer] = region;
}

void planScratch(PlanBuilder &builder, BlockPlan &block) {
  const auto scratch = block.usesWhere([](const Use &use) { return use.access->verb == Verb::Scratch; });
  if (scratch.empty()) return;
  std::vector<const Use *> sure, bounded, unbounded;
  for (const Use *use : scratch) {
    if (use->access->must && use->pattern.exact() && !builder.dependsOnIndex(*use->access))
      sure.push_back(use);
    (use->pattern.unbounded() ? unbounded : bounded).push_back(use);
  }
  const Region always = regionOf(sure), direct = regionOf(bounded), rest = regionOf(unbounded) - direct;
  for (const Use *use : scratch) {
    const bool alike = builder.isSingle() || use->access->uniform ||
                       (use->access->must && !builder.dependsOnIndex(*use->access));
    if (!alike && !always.covers(use->pattern.region()))
      builder.refuse(*use->access, Reason::UnsureLastValue);
    if (use->pattern.unbounded() && rest.overlaps(block.state.indeterminate) &&
        (use->access->amidPointers || block.block.storage == Storage::Object))
      builder.refuse(*use->access, Reason::UnboundedWrite);
  }

  const int last = builder.plan.schedule->lastRank();
  gather(block.block, block.state, direct, builder.ranks, builder.plan.before);
  block.state.indeterminate -= direct;
  Reductions &reductions = builder.plan.reductions;
  if (!reductions.items.empty() && direct.bytes() <= smallValue) {
    for (Run run : direct.runs())
      reductions.lastValues.push_back({block.block.start + run.begin, block.block.start + run.end});
  } else {
    builder.plan.after.broadcast(last, builder.ranks, block.block.start, direct);
  }
  if (!rest.empty()) shareChanges(builder, block, rest, last);
}

} // namespace

void planReductions(PlanBuilder &builder) {
  Reductions &reductions = builder.plan.reductions;
  reductions.iterations = builder.counts[0];
  if (!builder.footprint.indices.empty()) {
    Iterations second{};
    second[0].base = 1;
    const Expr index = builder.footprint.indices[0];
    reductions.firstIndex = builder.evaluator.integers(index).single().value_or(0);
    reductions.indexStep =
        builder.evaluator.integers(index, second).single().value_or(0) - reductions.firstIndex;
  }
  for (const Use &use : builder.uses.all()) {
    const Verb verb = use.access->verb;
    if ((verb != Verb::Reduce && verb != Verb::With) || PlanBuilder::merges(use)) continue;
    BlockPlan &block = builder.blocks[use.block];
    const Region region = use.pattern.region();
    gather(block.block, block.state, region, builder.ranks, builder.plan.before);
    (verb == Verb::Reduce ? addReduction : addCompanion)(builder, use, region);
  }
  if (reductions.items.empty()) return;

  const Schedule &schedule = *builder.plan.schedule;
  reductions.lastRank = schedule.lastRank();
  reductions.firstRank = schedule.firstRank();
  reductions.hasIterations = schedule.orderOf(builder.ranks.me) != noHigh;
}

void planTemporaries(PlanBuilder &builder) {
  for (BlockPlan &block : builder.blocks) {
    planScratch(builder, block);
    const Region restored = regionOf(block.usesWhere([](const Use &use) { return isRestored(*use.access); }));
    if (!restored.empty()) {
      builder.makeIdentical(block, restored);
      builder.plan.restored |= restored.shifted(block.block.start);
    }
    block.state.indeterminate |= regionOf(block.usesWhere(
        [](const Use &use) { return use.access->verb == Verb::Private && !isRestored(*use.access); }));
  }
}

} // namespace hpdl
