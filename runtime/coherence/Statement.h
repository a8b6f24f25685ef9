// A statement of the program that has a footprint, and the plans that it has needed lately.
#pragma once

#include "coherence/Assumptions.h"
#include "plan/Reducer.h"

#include <list>
#include <unordered_map>

namespace hpdl {

/// What one run of a statement is given.
struct Invocation {
  /// The iterations of each collapsed loop, and 1 for unused depths.
  Counts counts{1, 1, 1};
  std::vector<Int> arguments;
  /// Every rank is to run the whole of a loop that could be shared.
  bool replicated = false;
  Experience experience = {};

  bool empty() const { return std::ranges::min(counts) <= 0; }
  Int iterations() const { return counts[0] * counts[1] * counts[2]; }
  bool operator==(const Invocation &) const = default;
};

/// A plan, ready to run.
struct CachedPlan {
  Invocation invocation;
  Assumptions assumptions;
  /// Its transfers and changes of state have been moved to the members below.
  Plan plan = {};
  /// By slot of the assumptions.
  std::vector<std::pair<std::size_t, SharedState>> changes = {};
  /// By slot too: the pages to give back after its first run.
  std::vector<std::pair<std::size_t, Region>> spare = {};
  Exchange before = {}, after = {};
  std::optional<Reducer> reducer = {};
  /// The addresses that the end of the construct reads or writes.
  Region delivers = {};
  /// Only if printsPlans().
  std::string text = {};
  std::size_t weight = 0;
  /// Of the arrays that it reaches.
  Int bytes = 0;

  void releaseSparePages();
};

/// Whether HPDL_PRINT_PLANS is set.
bool printsPlans();

/// The cache never changes what a rank does, only how long it takes. So it may go by addresses, and one rank
/// may plan afresh while another does not.
class Statement {
public:
  Statement(const char *text, Arrays &arrays, IndexTables &tables);

  const Footprint &footprint() const { return footprint_; }
  const observe::Site &site() const { return *site_; }
  bool isPlain() const { return footprint_.kind == Footprint::Kind::Plain; }
  Place place() const { return site_->place; }

  /// Collective.
  CachedPlan &planFor(const Invocation &invocation);
  /// Collective. Fetches what the code needs, and puts the arrays in the state that they have after it.
  /// With an interior, the fetch is still under way on return.
  void start(CachedPlan &cached) const;

  /// What its runs have shown. It is the same on every rank.
  struct {
    Int sharedRuns = 0, lastIterations = 0;
    /// What has been copied in case a run that was not in doubt had to be undone.
    Int bytesKept = 0;
    bool guessedWrong = false;
    /// Why any other run was undone. The statement then stays serial.
    Obstacle obstacle;
  } history;
  /// The nanoseconds that this rank has spent on making its plans.
  Int planningTime() const { return planningTime_; }

private:
  using Cache = std::list<CachedPlan>;

  void plan(CachedPlan &cached) const;
  /// Puts it first in the cache.
  CachedPlan &addPlan(const Invocation &invocation);
  Cache::iterator find(const Invocation &invocation);
  void drop(Cache::iterator plan);

  Footprint footprint_;

  Arrays &arrays_;
  TableUser tables_;
  const observe::Site *site_;
  /// The most recently used first.
  Cache cache_;
  /// By a hash.
  std::unordered_multimap<std::uint64_t, Cache::iterator> byInvocation_;
  std::size_t weight_ = 0;
  Int planningTime_ = 0;
};

} // namespace hpdl
