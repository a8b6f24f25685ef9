// What one rank does around one piece of code. Planning needs no MPI, so a test can play every rank.
#pragma once

#include "plan/Moves.h"
#include "plan/Obstacle.h"
#include "plan/Ordered.h"
#include "plan/Schedule.h"

#include <functional>
#include <set>

namespace hpdl {

/// Smaller allocations never stay spread.
inline constexpr Int smallestSpread = 256;

inline bool maySpread(const Block &block) {
  return block.size >= smallestSpread && block.storage != Storage::Object &&
         block.storage != Storage::Unknown;
}

/// How the changes that two ranks made to one element combine.
struct Accumulation {
  Rule rule;
  Type type;
  /// Elements begin at this offset plus a multiple of their size.
  Int phase;
  bool operator==(const Accumulation &) const = default;
};

/// `width` bytes at `phase` plus each multiple of `period`.
struct Elements {
  Int phase, period, width;
  bool operator==(const Elements &) const = default;
};

/// Bytes of one allocation whose changes are found by comparing with a copy made before the loop: the twin.
struct Merge {
  Address start = 0;
  /// Without one, each changed byte is taken as it is.
  std::optional<Accumulation> accumulation;
  /// What may have changed here that a peer needs.
  std::map<int, Region> out;
  /// What each rank may have changed that this one needs, in iteration order. This rank has a place, too.
  std::vector<std::pair<int, Region>> in;
  /// Where the changes in `in` are applied to the twin, and not on top of this rank's own.
  Region undo;
  /// Where writes build on the old value, so that two ranks' changes to one element cannot both stand.
  std::vector<Elements> readModifyWrites = {};

  /// The bytes that need a twin.
  Region twinned() const {
    Region all = undo;
    for (const auto &[peer, region] : out) all |= region;
    return all;
  }
};

/// Writes whose places data picks. If all iterations pick the same ones, they are a temporary's, and the
/// merge cannot show which value came last. It takes more changes than one iteration can make to rule that
/// out.
struct Scatter {
  /// Those of the allocations.
  std::set<Address> starts;
  /// What one iteration can do: so many writes, each no wider than this.
  Int writes = 0, width = 0;
};

struct Reduction {
  Address start;
  Region elements;
  Rule rule;
  Type type;
  /// What is assigned together with a single element.
  std::vector<Run> companions;
  /// For a running index: what the first iteration adds, and how much more each adds than the one before.
  Int step = 0, growth = 0;
};

/// All that travels in the loop's one allreduce.
struct Reductions {
  std::vector<Reduction> items;
  /// Addresses whose value is that of `lastRank`.
  std::vector<Run> lastValues;
  /// Those that run the first iteration and the last.
  int firstRank = 0, lastRank = 0;
  /// Whether this rank has any.
  bool hasIterations = false;
  /// The first index in iteration 0, and its step.
  Int firstIndex = 0, indexStep = 1;
  Int iterations = 0;
  bool inDoubt = false;
};

/// A string or a vector that the code may resize.
struct Container {
  Address address;
  const Access *access;
};

/// What may turn out to be wrong with sharing a loop. It is the same on every rank.
struct Doubt {
  /// Two ranks may change one element, each from its old value, or all iterations may write the same ones.
  bool collision = false;
  /// The floating-point exceptions, such as FE_INVALID, which show that the order of a reduction mattered.
  int exceptions = 0;
  /// An iteration may set an extreme and its companions, and leave no trace.
  bool hiddenTie = false;
  /// Zeros of both signs may meet in an array of extremes, whose merge cannot tell which came when.
  bool signedZeros = false;
  /// A write may leave the bounds that have been guessed for it.
  bool guess = false;

  explicit operator bool() const { return collision || exceptions != 0 || hiddenTie || signedZeros || guess; }
};

/// What a rank must copy before a construct, in order to undo it.
struct UndoPlan {
  struct Level {
    Region addresses;
    /// Of a typical rank, so it is the same on all.
    Int bytes = 0;
  };
  /// `all` restores everything. `inputs` leaves out what a run to the end would overwrite without reading it.
  Level all, inputs;
  /// The pages in which a write shows that a guess was wrong.
  Region fence;
};

struct Plan;
struct FlatFootprint;

/// A loop whose chunks are handed out as it runs is planned twice. Beforehand any rank may run any iteration,
/// which decides what is fetched: the plan's `schedule`, `merges` and `after` stand for every rank running
/// every iteration. Afterwards the ranks know who ran what, which decides what is delivered.
struct DynamicPlan {
  Int iterations, chunk;
  /// The addresses that may turn out to need a twin.
  Region compared;
  /// Given the iterations that each rank ran, a plan whose `schedule`, `merges` and `after` are the real
  /// ones.
  std::function<Plan(std::vector<Region>)> replan;
};

struct Plan {
  /// If it has one, the accesses that it names are that footprint's.
  std::shared_ptr<const FlatFootprint> flat;
  /// If there is one, the code has to run on every rank with data closed. The rest is then meaningless.
  Obstacle obstacle;
  /// With an obstacle: the start of a block of joined rows, one of which the code may reallocate. Once they
  /// are separated, it can be planned again.
  Address toSeparate = 0;
  /// Differs between ranks that have planned from different values, such as uninitialised ones.
  std::uint64_t digest = 0;
  Transfers before;
  /// The states that hold once the construct has ended.
  std::vector<std::pair<Block, State>> changes;

  /// Null for a plain loop that every rank runs whole, once `before` has arrived.
  std::unique_ptr<Schedule> schedule;
  /// Iterations of this rank's outermost loop that may run first, while `before` travels.
  Run interior;
  std::vector<Merge> merges;
  std::vector<Scatter> scatters;
  /// It is the plan of all iterations of the outermost loop but the last, which every rank runs afterwards.
  bool leavesLast = false;
  /// Sent as they are, after the merges.
  Transfers after;
  Reductions reductions;
  std::vector<Container> containers;
  /// The std::ostream objects that the code prints to.
  std::vector<Address> streams;
  std::optional<DynamicPlan> dynamic;
  /// An `ordered` loop has neither if its iterations turn out to be independent.
  std::optional<PipelinePlan> pipeline;
  std::optional<ScanPlan> scan;
  /// Of a plain loop that is `ordered`.
  std::optional<RelayPlan> relay;
  Doubt doubt;
  /// The addresses that each chunk must leave as it has found them.
  Region restored;
  /// The addresses of the arrays that nothing touches but FFTW.
  Region onlyTransformed;
  /// An access for which a whole array travels, for want of bounds.
  const Access *unbounded = nullptr;
  /// There is one if the construct is in doubt, has effects, may throw or resizes containers, unless it is
  /// beyond undoing.
  std::optional<UndoPlan> undo;
};

/// One line for each thing that this rank does around the code.
std::string describe(const Plan &plan);

/// What a loop's earlier runs say about the next. It is the same on every rank.
struct Experience {
  /// It has slightly more or fewer iterations than in its last run, as in a factorisation.
  bool drifts = false;
  /// No run whose bounds were guessed has had to be undone.
  bool mayGuess = false;
  /// Its dynamic schedule has cost more than it saved, so it is cut into blocks.
  bool fixesSchedule = false;
  bool operator==(const Experience &) const = default;
};

/// Every rank calls these together. No count is zero; those of unused depths are 1.
Plan planConstruct(const Footprint &footprint, std::span<const Int> arguments, const Counts &counts,
                   Ranks ranks, Store &store, Experience experience = {});
/// For code that every rank runs whole.
Plan planReplicated(const Footprint &footprint, std::span<const Int> arguments, const Counts &counts,
                    Ranks ranks, Store &store);
Plan planDecompose(const Footprint &footprint, std::span<const Int> arguments, Ranks ranks, Store &store);

} // namespace hpdl
