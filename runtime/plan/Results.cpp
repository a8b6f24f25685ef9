// Plans what every rank has after a construct: reductions, and the last values of temporaries.
#include "evaluate/Scalar.h"
#include "plan/Draft.h"

namespace hpdl {
namespace {

/// A last value of this size rides along with the reductions.
constexpr Int smallValue = 64;

bool isOrdered(Rule rule) {
  return (rule >= Rule::Greater && rule <= Rule::LessEqual) || rule == Rule::LastIndex;
}

/// A last index starts each chunk from an index just outside it, which must not be mistaken for one inside.
bool canKeepLastIndex(const Draft &draft, Type type) {
  const Reductions &reductions = draft.plan.reductions;
  if (!isInteger(type) || sizeOf(type) == 8) return !isComplex(type);
  const double span =
      std::abs(static_cast<double>(reductions.indexStep)) * static_cast<double>(draft.counts[0]);
  return type != Type::Bool && span < std::ldexp(1.0, static_cast<int>(8 * sizeOf(type)));
}

void addReduction(Draft &draft, const Use &use, const Region &elements) {
  const Access &access = *use.access;
  const Address start = draft.blocks[use.block].block.start;
  Region fresh = elements;
  for (const Reduction &earlier : draft.plan.reductions.items) {
    if (earlier.start != start || !earlier.elements.overlaps(fresh)) continue;
    if (earlier.rule != access.rule || earlier.type != access.type || !earlier.companions.empty())
      draft.refuse(access, "is reduced in two ways");
    fresh -= earlier.elements;
  }
  if (access.rule == Rule::LastIndex &&
      (fresh.bytes() != access.width || !canKeepLastIndex(draft, access.type)))
    draft.refuse(access, "cannot show which iteration set it");
  draft.plan.reductions.items.push_back({start, std::move(fresh), access.rule, access.type, {}});
}

void addCompanion(Draft &draft, const Use &use, const Region &bytes) {
  auto &items = draft.plan.reductions.items;
  if (items.empty() || !isOrdered(items.back().rule) ||
      items.back().elements.bytes() != sizeOf(items.back().type) || !use.pattern.exact())
    return draft.refuse(*use.access, "does not go with a single extreme");
  const Address start = draft.blocks[use.block].block.start;
  for (Run run : bytes.runs()) items.back().companions.push_back({start + run.begin, start + run.end});
}

/// For a temporary of unknown extent, only what the last rank changed may travel.
void shareChanges(Draft &draft, BlockDraft &block, const Region &region, int last) {
  draft.settle(block, region);
  Merge &merge = draft.plan.merges.emplace_back();
  merge.start = block.block.start;
  if (draft.ranks.me != last) {
    merge.undo = region;
    merge.in.emplace_back(last, region);
  }
  for (int peer = 0; peer < draft.ranks.size && draft.ranks.me == last; ++peer)
    if (peer != last) merge.out[peer] = region;
}

void planScratch(Draft &draft, BlockDraft &block) {
  const auto scratch = block.usesWhere([](const Use &use) { return use.access->verb == Verb::Scratch; });
  if (scratch.empty()) return;
  std::vector<const Use *> sure, bounded, unbounded;
  for (const Use *use : scratch) {
    if (use->access->must && use->pattern.exact() && !draft.dependsOnIndex(*use->access)) sure.push_back(use);
    (use->pattern.unbounded() ? unbounded : bounded).push_back(use);
  }
  const Region always = regionOf(sure), direct = regionOf(bounded), rest = regionOf(unbounded) - direct;
  for (const Use *use : scratch) {
    const bool alike = draft.isSingle() || use->access->uniform ||
                       (use->access->must && !draft.dependsOnIndex(*use->access));
    if (!alike && !always.covers(use->pattern.region()))
      draft.refuse(*use->access, "may not be set by the last iteration");
    if (use->pattern.unbounded() && rest.overlaps(block.state.unsettled) &&
        (use->access->amidPointers || block.block.storage == Storage::Object))
      draft.refuse(*use->access, "has no bounds");
  }

  const int last = draft.plan.schedule->lastRank();
  gather(block.block, block.state, direct, draft.ranks, draft.plan.before);
  block.state.unsettled -= direct;
  Reductions &reductions = draft.plan.reductions;
  if (!reductions.items.empty() && direct.bytes() <= smallValue) {
    for (Run run : direct.runs())
      reductions.lastValues.push_back({block.block.start + run.begin, block.block.start + run.end});
  } else {
    draft.plan.after.broadcast(last, draft.ranks, block.block.start, direct);
  }
  if (!rest.empty()) shareChanges(draft, block, rest, last);
}

} // namespace

void planReductions(Draft &draft) {
  Reductions &reductions = draft.plan.reductions;
  if (!draft.footprint.indices.empty()) {
    Iterations second{};
    second[0].base = 1;
    const Expr index = draft.footprint.indices[0];
    reductions.firstIndex = draft.evaluator.integers(index).single().value_or(0);
    reductions.indexStep =
        draft.evaluator.integers(index, second).single().value_or(0) - reductions.firstIndex;
  }
  for (const Use &use : draft.uses.all()) {
    const Verb verb = use.access->verb;
    if ((verb != Verb::Reduce && verb != Verb::With) || Draft::merges(use)) continue;
    BlockDraft &block = draft.blocks[use.block];
    const Region region = use.pattern.region();
    gather(block.block, block.state, region, draft.ranks, draft.plan.before);
    (verb == Verb::Reduce ? addReduction : addCompanion)(draft, use, region);
  }
  if (reductions.items.empty()) return;

  const Schedule &schedule = *draft.plan.schedule;
  reductions.lastRank = schedule.lastRank();
  std::map<Int, int> turns;
  for (int rank = 0; rank < draft.ranks.size; ++rank)
    if (const Int turn = schedule.turnOf(rank); turn != noHigh) turns[turn] = rank;
  for (const auto &[turn, rank] : turns) reductions.order.push_back(rank);
}

void planTemporaries(Draft &draft) {
  for (BlockDraft &block : draft.blocks) {
    planScratch(draft, block);
    block.state.unsettled |=
        regionOf(block.usesWhere([](const Use &use) { return use.access->verb == Verb::Private; }));
  }
}

} // namespace hpdl
