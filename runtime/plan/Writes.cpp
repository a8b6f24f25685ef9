// Decides, for each byte that a construct may write, where the change goes and how changes combine.
#include "evaluate/Scalar.h"
#include "plan/Combine.h"
#include "plan/PlanBuilder.h"

namespace hpdl {
namespace {

bool accumulates(const Use &use) { return PlanBuilder::merges(use) && use.access->verb != Verb::Write; }

/// Nothing if two ranks' changes cannot be combined from their results alone.
std::optional<Accumulation> accumulationOf(const Use &use) {
  const Rule rule = use.access->rule;
  Type type = use.access->type;
  if (rule == Rule::LastIndex || (rule == Rule::Product && isInteger(type) && type != Type::Bool))
    return std::nullopt;
  if (isComplex(type) && rule == Rule::Sum)
    type = type == Type::C32 ? Type::F32 : type == Type::C64 ? Type::F64 : Type::F80;
  const Int phase = floorMod(use.pattern.anchor(), sizeOf(type));
  if (!use.pattern.isAligned(phase, sizeOf(type))) return std::nullopt;
  return Accumulation{rule, type, phase};
}

/// What `write` and `update` may change. One whose bounds are wide may cover reductions and temporaries
/// that it never touches, and whose changes must not be merged as its own.
Region writtenIn(PlanBuilder &builder, const BlockPlan &block) {
  const auto writes = block.usesWhere(PlanBuilder::merges);
  const auto others = block.usesWhere([](const Use &use) {
    return !PlanBuilder::merges(use) && use.access->verb != Verb::Read && use.access->verb != Verb::Private;
  });
  Region written = regionOf(writes);
  if (written.empty() || others.empty()) return written;
  written -= regionOf(block.usesWhere([&](const Use &use) {
    const Verb verb = use.access->verb;
    return !PlanBuilder::merges(use) && (verb == Verb::Reduce || verb == Verb::With ||
                                         (verb == Verb::Scratch && use.access->must && use.pattern.exact()));
  }));
  written |= regionOf(block.usesWhere([](const Use &use) { return use.surelyWrites(); }));
  const Region unsure = written & regionOf(others);
  for (const Use *use : writes)
    if (!unsure.empty() && !use->surelyWrites() && unsure.overlaps(use->pattern.region()))
      builder.refuse(*use->access, Reason::AliasedTemporary);
  return written;
}

/// Sorts `written` into kinds, and returns the bytes that fit none. Those are merged as plain writes.
Region sortIntoKinds(BlockPlan &block) {
  std::vector<std::pair<std::optional<Accumulation>, std::vector<const Use *>>> groups;
  for (const Use *use : block.usesWhere(accumulates)) {
    const auto accumulation = accumulationOf(*use);
    auto group = std::ranges::find_if(groups, [&](const auto &known) { return known.first == accumulation; });
    if (group == groups.end()) group = groups.insert(group, {accumulation, {}});
    group->second.push_back(use);
  }
  Region seen, clashing;
  for (const auto &[accumulation, uses] : groups) {
    Region region = regionOf(uses) & block.written;
    clashing |= accumulation ? region & seen : region;
    seen |= region;
    if (!accumulation) continue;
    const Accumulation &how = *accumulation;
    // Two ranks may write one value to an element, which must not count twice.
    const auto clashes = [&](const Use &use) {
      return use.access->verb == Verb::Write &&
             (!use.pattern.isAligned(how.phase, sizeOf(how.type)) || use.access->inPlace ||
              (needsIdentity(how.rule) && !use.surelyWrites() && !use.access->readModifyWrite));
    };
    clashing |= region & regionOf(block.usesWhere(clashes));
    block.kinds.emplace_back(accumulation, std::move(region));
  }
  for (auto &[accumulation, region] : block.kinds) region -= clashing;
  block.kinds.emplace_back(std::nullopt, block.written - (seen - clashing));
  return clashing;
}

/// Updates that cannot be combined are still right if no other rank changes the same bytes.
void checkClashes(PlanBuilder &builder, const std::map<int, Region> &clashes) {
  std::map<int, Region> updated, written;
  for (int rank = 0; rank < builder.ranks.size && !clashes.empty(); ++rank) {
    const std::vector<Use> uses =
        builder.uses.of(builder.plan.schedule->iterationsOf(rank),
                        [](const Access &access) { return isWrite(access) || access.verb == Verb::Reduce; });
    std::map<int, std::array<std::vector<const Use *>, 2>> byBlock;
    for (const Use &use : uses)
      if (PlanBuilder::merges(use) && clashes.contains(use.block))
        byBlock[use.block][accumulates(use)].push_back(&use);
    for (const auto &[block, some] : byBlock) {
      const Region writes = regionOf(some[0]) & clashes.at(block),
                   updates = regionOf(some[1]) & clashes.at(block);
      if (updates.overlaps(updated[block] | written[block]))
        return builder.refuse(*some[1][0]->access, Reason::ClashingUpdates);
      if (writes.overlaps(updated[block]))
        return builder.refuse(*some[0][0]->access, Reason::ClashingUpdates);
      updated[block] |= updates;
      written[block] |= writes;
    }
  }
}

/// An unbounded write may cover pointers, which must never count as stale. A `decompose` vouches for its
/// elements.
bool mayGoHome(const Use &use, const Layout &layout) {
  if (!use.pattern.unbounded()) return true;
  return !use.access->amidPointers && use.access->width > 1 &&
         std::ranges::all_of(layout.pieces(), [&](const Piece &piece) {
           return !piece.inferred && use.pattern.lattice() % piece.axes.back().stride == 0;
         });
}

/// Such a write is a temporary or a dependence, and its changes do not show which iteration came last.
void checkForCommonReads(PlanBuilder &builder, const BlockPlan &block) {
  const Region common = regionOf(block.usesWhere([&](const Use &use) {
    return use.access->verb == Verb::Read && use.access->must && use.pattern.exact() &&
           !builder.dependsOnIndex(*use.access);
  }),
                                 block.written.hull());
  if (common.empty() || builder.counts == Counts{1, 1, 1}) return;
  for (const Use *use : block.uses)
    if (use->access->verb == Verb::Write && !builder.dependsOnIndex(*use->access) &&
        common.covers(use->pattern.region()))
      builder.refuse(*use->access, Reason::ReadByAll);
}

void chooseDestinations(PlanBuilder &builder, BlockPlan &block) {
  const Layout &layout = *block.state.layout;
  const bool splitsElements = std::ranges::any_of(block.kinds, [&](const auto &kind) {
    return kind.first &&
           !block.homesAfter().keepsWhole(kind.first->phase, sizeOf(kind.first->type), block.block.size);
  });
  block.everywhere = block.written;
  if (maySpread(block.block) && !splitsElements)
    block.everywhere =
        (block.written - layout.covered()) | (block.written & regionOf(block.usesWhere([&](const Use &use) {
                                                return PlanBuilder::merges(use) && !mayGoHome(use, layout);
                                              })));
  block.everywhere |= block.written & beyondGuessedRows(builder, block);

  // A write of the value that happens to be there goes unnoticed, so the same value must be there on all
  // ranks.
  if (!block.state.indeterminate.empty()) {
    const auto compared = block.usesWhere([&](const Use &use) {
      return use.access->verb == Verb::Write &&
             (block.everywhere.empty() || !isSureOnEveryRank(builder, use));
    });
    for (const Use *use : compared)
      if (use->pattern.unbounded() && (use->access->amidPointers || block.block.storage == Storage::Object) &&
          block.state.indeterminate.overlaps(use->pattern.region()))
        builder.refuse(*use->access, Reason::UnboundedWrite);
    const Region leftovers = regionOf(compared) & block.written & block.state.indeterminate;
    block.state.stale |= leftovers - block.everywhere;
    builder.makeIdentical(block, leftovers & block.everywhere);
    block.state.indeterminate -= block.written - block.everywhere;
  }
  gather(block.block, block.state, block.everywhere, builder.ranks, builder.plan.before);
}

} // namespace

Region outputsOf(const PlanBuilder &builder, const BlockPlan &block) {
  // A footprint leaves out the reads of variables that are never spread.
  if (!maySpread(block.block) || builder.footprint.anything ||
      builder.uses.unplaced().overlaps(block.block.addresses()))
    return {};
  const Region sure = regionOf(block.usesWhere([](const Use &use) { return use.surelyWrites(); }));
  return sure - regionOf(block.usesWhere([](const Use &use) { return !use.surelyWrites(); }), sure.hull());
}

bool isSureOnEveryRank(const PlanBuilder &builder, const Use &use) {
  for (int rank = 0; rank < builder.ranks.size && use.surelyWrites(); ++rank) {
    const std::vector<Use> some =
        builder.uses.of(builder.plan.schedule->iterationsOf(rank),
                        [&](const Access &access) { return &access == use.access; });
    if (!std::ranges::all_of(some, &Use::surelyWrites)) return false;
  }
  return use.surelyWrites();
}

void classifyWrites(PlanBuilder &builder) {
  std::map<int, Region> clashes;
  for (int k = 0; k < std::ssize(builder.blocks); ++k) {
    BlockPlan &block = builder.blocks[k];
    block.written = writtenIn(builder, block);
    if (block.written.empty()) continue;
    if (Region clashing = sortIntoKinds(block); !clashing.empty()) clashes[k] = std::move(clashing);
    checkForCommonReads(builder, block);
    chooseDestinations(builder, block);
  }
  checkClashes(builder, clashes);
}

} // namespace hpdl
