// A construct while it is being planned, and the steps that planConstruct takes it through.
#pragma once

#include "plan/Plan.h"
#include "plan/Uses.h"

namespace hpdl {

/// Everything here but `state.have` and `state.lent` is the same on every rank.
struct BlockDraft {
  Block block;
  State state;
  /// Those of all iterations.
  std::vector<const Use *> uses;

  /// What `write` and `update` may change, and the part of it that goes to every rank and not just home.
  Region written, everywhere;
  /// Disjoint parts of `written`, by how changes to them combine.
  std::vector<std::pair<std::optional<Accumulation>, Region>> kinds;

  template <class Wanted> std::vector<const Use *> usesWhere(Wanted wanted) const {
    std::vector<const Use *> some;
    for (const Use *use : uses)
      if (wanted(*use)) some.push_back(use);
    return some;
  }
};

struct Draft {
  const Footprint &footprint;
  Evaluator &evaluator;
  const Uses &uses;
  Store &store;
  Counts counts;
  Ranks ranks;
  std::vector<BlockDraft> blocks;
  Deals deals;
  Plan plan;

  bool isSingle() const { return footprint.kind == Footprint::Kind::Single; }
  bool dependsOnIndex(const Access &access) const;
  /// A `reduce` whose elements are not known is merged as an `update`.
  static bool merges(const Use &use) {
    return isWrite(*use.access) || (use.access->verb == Verb::Reduce && use.pattern.unbounded());
  }
  void refuse(const Access &access, const std::string &why);
  /// Makes these bytes identical on all ranks, leftovers included, so that changes to them can be found.
  void settle(BlockDraft &block, const Region &region);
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
bool mayRunOnOwners(const Draft &draft);
std::optional<Deals> dealToFirstOwner(const Draft &draft);
void gatherUses(const Block &block, State &state, std::span<const Use *const> uses, Ranks ranks, Plan &plan);

/// The iterations in a chunk, or nothing unless chunks are handed out as the loop runs.
std::optional<Int> chunkOnDemand(Draft &draft);
Deals chooseDeals(Draft &draft);
void planContainers(Draft &draft);
void inferLayouts(Draft &draft);
void planTemporaries(Draft &draft);
void planReductions(Draft &draft);
void classifyWrites(Draft &draft);
void planTraffic(Draft &draft);
void planOverlap(Draft &draft);
/// Collective, before the blocks are drafted.
void boundIndirectReads(Draft &draft);

} // namespace hpdl
