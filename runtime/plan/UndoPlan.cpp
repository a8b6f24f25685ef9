// Finds out whether a construct may have to be undone, and what that takes.
#include "evaluate/Scalar.h"
#include "plan/Combine.h"
#include "plan/PlanBuilder.h"

#include <cfenv>
#include <set>

namespace hpdl {
namespace {

bool overwrites(const Access &access) { return access.verb != Verb::Read && !resizes(access); }

/// Whether all the iterations of one rank come before all those of the next.
bool runsInBlocks(const PlanBuilder &builder) {
  const auto &[outer, middle, inner] = builder.distributions;
  return !builder.plan.dynamic && outer.cycle == 0 && middle.parts == 1 && inner.parts == 1;
}

/// Those of these blocks in which two ranks may change the same bytes.
std::set<int> whereRanksMeet(const PlanBuilder &builder, const std::set<int> &blocks) {
  std::map<int, Region> seen;
  std::set<int> met;
  for (int rank = 0; rank < builder.ranks.size && met.size() < blocks.size(); ++rank) {
    const std::vector<Use> uses = builder.uses.of(builder.plan.schedule->iterationsOf(rank), overwrites);
    std::map<int, std::vector<const Use *>> byBlock;
    for (const Use &use : uses)
      if (blocks.contains(use.block)) byBlock[use.block].push_back(&use);
    for (const auto &[block, some] : byBlock) {
      const Region region = regionOf(some);
      if (region.overlaps(seen[block])) met.insert(block);
      seen[block] |= region;
    }
  }
  return met;
}

/// What might go wrong if several ranks made this access to one element.
Doubt doubtOf(const PlanBuilder &builder, const Use &use) {
  const Access &access = *use.access;
  Doubt doubt{.collision = access.readModifyWrite || builder.blocks[use.block].mayCollide};
  if ((access.verb != Verb::Reduce && access.verb != Verb::Update) || isInteger(access.type)) return doubt;
  // To compare with a NaN is an invalid operation. A rank's part of a product may leave the range of its
  // type where the running product does not.
  if (access.takesNan) doubt.exceptions |= FE_INVALID;
  if (access.rule == Rule::Product) doubt.exceptions |= FE_OVERFLOW | FE_UNDERFLOW;
  doubt.signedZeros = PlanBuilder::merges(use) && isComparison(access.rule) &&
                      (lastOfEqualsWins(access.rule) || !runsInBlocks(builder));
  return doubt;
}

Doubt doubtOf(const PlanBuilder &builder) {
  Doubt doubt;
  if (builder.footprint.kind != Footprint::Kind::Independent) return doubt;
  std::set<int> suspects;
  for (const Use &use : builder.uses.all())
    if (PlanBuilder::merges(use) && doubtOf(builder, use)) suspects.insert(use.block);
  const std::set<int> met = whereRanksMeet(builder, suspects);
  for (const Use &use : builder.uses.all()) {
    if (PlanBuilder::merges(use) ? !met.contains(use.block) : use.access->verb != Verb::Reduce) continue;
    const Doubt one = doubtOf(builder, use);
    doubt.collision |= one.collision;
    doubt.exceptions |= one.exceptions;
    doubt.signedZeros |= one.signedZeros;
  }
  doubt.hiddenTie = std::ranges::any_of(builder.plan.reductions.items, [](const Reduction &item) {
    return isComparison(item.rule) && lastOfEqualsWins(item.rule) && !item.companions.empty();
  });
  // Iterations that another doubt has led astray might write where the serial ones do not.
  doubt.guess =
      !builder.evaluator.guesses.empty() && !doubt && builder.plan.restored.empty() && runsInBlocks(builder);
  doubt.collision |= !builder.plan.scatters.empty() || !builder.plan.restored.empty();
  return doubt;
}

} // namespace

void planUndo(PlanBuilder &builder) {
  Plan &plan = builder.plan;
  plan.doubt = doubtOf(builder);
  plan.reductions.inDoubt = static_cast<bool>(plan.doubt);
  if (!plan.doubt && !builder.footprint.effects && !builder.footprint.throws && plan.containers.empty())
    return;
  if (std::ranges::count(builder.footprint.accesses, Verb::Release, &Access::verb) > 0) {
    HPDL_ASSERT(!plan.doubt);
    return;
  }

  const std::vector<Use> own = builder.uses.of(plan.schedule->iterationsOf(builder.ranks.me), overwrites);
  std::vector<std::vector<const Use *>> ownByBlock(builder.blocks.size());
  for (const Use &use : own) ownByBlock[use.block].push_back(&use);

  UndoPlan &undo = plan.undo.emplace();
  std::vector<Region> all, inputs;
  for (std::size_t k = 0; k < builder.blocks.size(); ++k) {
    const BlockPlan &block = builder.blocks[k];
    const Region changed = regionOf(block.usesWhere([](const Use &use) { return overwrites(*use.access); }));
    if (changed.empty()) continue;
    const Region shared = plan.dynamic ? Region() : block.written - block.everywhere;
    // The construct is undone after its results have been delivered, so what arrives counts too.
    const Region here = regionOf(ownByBlock[k]) | (changed - shared) | (shared & block.state.layout->mine());
    const auto add = [&](UndoPlan::Level &level, std::vector<Region> &regions, const Region &left) {
      regions.push_back((here - left).shifted(block.block.start));
      level.bytes += (changed - shared - left).bytes() + (shared - left).bytes() / builder.ranks.size;
    };
    add(undo.all, all, {});
    add(undo.inputs, inputs, outputsOf(builder, block));
  }
  if (plan.doubt.guess) undo.fence = fenceOf(builder);
  undo.all.addresses = Region::unionOf(all);
  undo.inputs.addresses = Region::unionOf(inputs);
}

} // namespace hpdl
