// A construct while it is being planned, and the steps that planConstruct takes it through.
#pragma once

#include "plan/Plan.h"
#include "plan/Uses.h"

namespace hpdl {

/// Everything here but `state.have` and `state.lent` is the same on every rank.
struct BlockPlan {
  Block block;
  State state;
  /// Those of all iterations.
  std::vector<const Use *> uses;

  /// What `write` and `update` may change, and the part of it that goes to every rank and not just home.
  Region written, everywhere;
  /// Disjoint parts of `written`, by how changes to them combine.
  std::vector<std::pair<std::optional<Accumulation>, Region>> kinds;

  /// Iterations may meet in what they write `in_place`.
  bool mayCollide = false;

  template <class Wanted> std::vector<const Use *> usesWhere(Wanted wanted) const {
    std::vector<const Use *> some;
    for (const Use *use : uses)
      if (wanted(*use)) some.push_back(use);
    return some;
  }
};

struct PlanBuilder {
  const Footprint &footprint;
  Evaluator &evaluator;
  const Uses &uses;
  Store &store;
  Counts counts;
  Ranks ranks;
  std::vector<BlockPlan> blocks;
  Distributions distributions;
  Plan plan;

  bool isSingle() const { return footprint.kind == Footprint::Kind::Single; }
  bool dependsOnIndex(const Access &access) const;
  /// A `reduce` whose elements are not known is merged as an `update`.
  static bool merges(const Use &use) {
    return isWrite(*use.access) || (use.access->verb == Verb::Reduce && use.pattern.unbounded());
  }
  void refuse(const Access &access, Reason why);
  /// Makes these bytes identical on all ranks, leftovers included, so that changes to them can be found.
  void makeIdentical(BlockPlan &block, const Region &region);
};

/// Iterations of one loop, with the others held still, from which a slope is measured.
struct Probe {
  Probe(const Counts &counts, int loop);
  Iterations at(Int t) const;

  Iterations middle;
  int loop;
  Int first, last;
};

/// For a plain loop.
bool mayRunOnOwners(const PlanBuilder &builder);
std::optional<Distributions> distributeToFirstOwner(const PlanBuilder &builder);
void gatherUses(const Block &block, State &state, std::span<const Use *const> uses, Ranks ranks, Plan &plan);

/// The iterations in a chunk, or nothing unless chunks are handed out as the loop runs.
std::optional<Int> dynamicChunk(PlanBuilder &builder);
Distributions chooseDistributions(PlanBuilder &builder);
void planContainers(PlanBuilder &builder);
void inferLayouts(PlanBuilder &builder);
void planTemporaries(PlanBuilder &builder);
void planReductions(PlanBuilder &builder);
void findCollisions(PlanBuilder &builder);
void classifyWrites(PlanBuilder &builder);
void planTraffic(PlanBuilder &builder);
void planUndo(PlanBuilder &builder);
void planOverlap(PlanBuilder &builder);
/// Collective, before the blocks are planned.
void boundIndirectReads(PlanBuilder &builder);

} // namespace hpdl
