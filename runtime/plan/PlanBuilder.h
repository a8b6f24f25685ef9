// A construct while it is being planned, and the steps that planConstruct takes it through.
#pragma once

#include "evaluate/Terms.h"
#include "plan/Plan.h"
#include "plan/Rows.h"
#include "plan/Uses.h"

namespace hpdl {

/// What a footprint touches. Making it is collective.
struct ResolvedAccesses {
  ResolvedAccesses(const Footprint &footprint, std::span<const Int> arguments, const Counts &counts,
                   Ranks ranks, Store &store, bool mayGuess = false);

  std::shared_ptr<const FlatFootprint> flat;
  Evaluator evaluator;
  std::unique_ptr<Uses> uses;
  /// See findCrowdedUpdate.
  const Access *crowded = nullptr;
};

/// An access that builds on old values, and whose iterations are all but sure to meet.
const Access *findCrowdedUpdate(const Footprint &footprint, const Uses &uses, const Counts &counts);

/// Makes the evaluator guess the bounds of the writes for which that is safe. Returns whether there are any.
bool guessBounds(Evaluator &evaluator, const Uses &uses, const Counts &counts);

/// Everything here but `state.have`, `state.lent` and `delivered` is the same on every rank.
struct BlockPlan {
  Block block;
  State state;
  /// Those of all iterations.
  std::vector<const Use *> uses;

  /// What `write` and `update` may change, and the part of it that goes to every rank and not just home.
  Region written, everywhere;
  /// Disjoint parts of `written`, by how changes to them combine.
  std::vector<std::pair<std::optional<Accumulation>, Region>> kinds;

  /// Where homes move to the ranks that write, and the layout then. Inputs still come from the old homes.
  Region rehomed;
  std::shared_ptr<const Layout> newLayout;

  /// Iterations may meet in what they write `in_place`.
  bool mayCollide = false;
  /// It holds a scatter, and nothing bounds the number of writes that one iteration makes.
  bool hasEndlessScatter = false;
  /// It holds a scatter that no count of changes can tell from a temporary.
  bool mayHideTemporary = false;
  /// The plan delivers none of this rank's writes outside these bytes.
  Run delivered;

  const Layout &homesAfter() const { return newLayout ? *newLayout : *state.layout; }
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
  /// Iterations may depend on others of the same rank, so each rank's are fixed beforehand, and run in order.
  bool keepsOrder = false;
  bool drifts = false;
  /// The footprint's, unless that is a dynamic one which has been fixed.
  Footprint::Clause schedule = Footprint::Clause::None;

  bool isSingle() const { return footprint.kind == Footprint::Kind::Single; }
  bool isRelay() const { return footprint.kind == Footprint::Kind::Plain && footprint.ordered; }
  bool dependsOnIndex(const Access &access) const;
  /// A `reduce` whose elements are not known is merged as an `update`.
  static bool merges(const Use &use) {
    return isWrite(*use.access) || (use.access->verb == Verb::Reduce && use.pattern.unbounded());
  }
  void refuse(const Access &access, Reason why);
  void needSeparated(const Block &rows);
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

std::vector<Address> streamsOf(Evaluator &evaluator);

/// Whether the addresses show that no iteration touches what another writes.
bool isIndependent(const PlanBuilder &builder);

/// What guessed writes take in only because it shares a page with their rows. It may be of any type.
Region beyondGuessedRows(const PlanBuilder &builder, const BlockPlan &block);
/// The addresses of the pages that this rank must not write, if the guesses are right.
Region fenceOf(const PlanBuilder &builder);

/// For a plain loop.
bool mayRunOnOwners(const PlanBuilder &builder);
bool isWorthRelaying(const PlanBuilder &builder);
void planRelay(PlanBuilder &builder);
std::optional<Distributions> distributeToFirstOwner(const PlanBuilder &builder);
/// For code that every rank runs whole: the plan's `before` and `changes`.
void planFetches(const Footprint &footprint, const Uses &uses, Ranks ranks, Store &store, Plan &plan);

/// The iterations in a chunk, or nothing unless chunks are handed out as the loop runs.
std::optional<Int> dynamicChunk(PlanBuilder &builder);
Distributions chooseDistributions(PlanBuilder &builder);
void planContainers(PlanBuilder &builder);
void inferLayouts(PlanBuilder &builder);
void followWriters(PlanBuilder &builder);
void planTemporaries(PlanBuilder &builder);
void planReductions(PlanBuilder &builder);
void findCollisions(PlanBuilder &builder);
void findScatters(PlanBuilder &builder);
void classifyWrites(PlanBuilder &builder);
void planTraffic(PlanBuilder &builder);
void planUndo(PlanBuilder &builder);
void planOverlap(PlanBuilder &builder);
void planOrdered(PlanBuilder &builder);

/// For each block: pieces that give the `wanted` bytes to the ranks that write them, where that is easy to
/// say.
std::vector<std::vector<Piece>> homesOfWriters(PlanBuilder &builder, std::vector<Region> wanted,
                                               const std::function<bool(const Use &)> &counts);
/// The bytes that the iterations are sure to write, and do not read.
Region outputsOf(const PlanBuilder &builder, const BlockPlan &block);
/// A write that is exact for the whole loop need not be for each rank's iterations.
bool isSureOnEveryRank(const PlanBuilder &builder, const Use &use);

} // namespace hpdl
