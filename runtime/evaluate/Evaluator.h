// Evaluates a footprint's expressions for a set of iterations.
#pragma once

#include "evaluate/Memory.h"
#include "geometry/Values.h"

#include <map>
#include <set>

namespace hpdl {

inline constexpr int maxCollapse = 3;

/// The iteration numbers of each collapsed loop. By default, the first iteration.
using Iterations = std::array<Box, maxCollapse>;
using Counts = std::array<Int, maxCollapse>;

struct Pointers {
  std::vector<Address> addresses;
  /// They could not be listed.
  bool unknown = false;
  bool exact = true;
};

/// An access covers each of these offsets from each of these pointers.
struct Reach {
  Pointers pointers;
  Values offsets;
  /// One pointer stands for all the rows of a table.
  bool spansRows = false;
};

/// The allocation that an access is in.
struct Target {
  /// Nothing if the runtime does not know the allocation, or cannot tell which one it is.
  std::optional<Block> block = {};
  /// The variable that ends where `block` starts, if the access may be in that one instead.
  std::optional<Block> before = {};

  std::optional<Block> only() const { return before ? std::nullopt : block; }
};

/// From the first address that an access may touch to the last.
Run hullOf(Address address, const Values &offsets, Int width);

/// Whether it does no harm if its bytes are not known exactly.
inline bool mayBeBlurred(const Access &access) {
  return access.verb == Verb::Read || access.verb == Verb::Write || access.verb == Verb::Update;
}

class Evaluator {
public:
  Evaluator(const Footprint &footprint, std::span<const Int> arguments, Memory &memory);

  const Footprint &footprint() const { return footprint_; }
  Values integers(Expr expr, const Iterations &iterations = {});
  Pointers pointers(Expr expr, const Iterations &iterations = {});
  /// Halves the iterations where that decides a condition on the index.
  std::vector<Reach> reach(const Access &access, const Iterations &iterations);

  /// From now on this access is evaluated for each iteration of the outermost loop by itself.
  void enumerate(const Access &access) { enumerated_.insert(&access); }

  /// From now on, a longer table of pointers to small allocations is not read, and leads anywhere. Each
  /// allocation takes kilobytes and tens of microseconds to plan for, however small it is.
  void limitRecords(Int most);
  static constexpr Int fewRecords = 1024, manyRecords = 100'000;
  bool hasUnreadTables() const { return !unread_.empty(); }

  /// Where `width` bytes at `offsets` from `address`, a value of `pointer`, lie.
  Target targetOf(Expr pointer, Address address, const Values &offsets, Int width);
  /// The allocation or variable that holds this byte.
  std::optional<Block> find(Address address);
  Memory &memory() const { return memory_; }

  // Inspection.cpp. A table is scanned when its load is first evaluated, which must be for all iterations.

  /// From now on, a long table of pointers into one allocation stands for that allocation.
  void scanRows() { scansRows_ = true; }
  /// From now on, the loads in this expression are bounded by a scan, if their table is short enough.
  void inspect(Expr expr, Int mostEntries);
  /// The code may change these allocations. Returns whether some results have rested on a scan of one.
  bool distrust(const std::set<Address> &blocks);
  /// Whether a scan has shown that the pointer comes from a table whose rows are evenly spaced.
  bool hasEvenRows(Expr pointer) const;
  /// For a pointer whose values are not listed: the addresses of all the allocations that it might lead to.
  std::vector<Run> surroundingsOf(Expr pointer) const;

  // Guesses.cpp

  /// That each iteration stays within `reach` bytes from the start of its row, which is the part of its
  /// offset that has bounds. The offsets of some iterations are then all those in the pages of their rows.
  struct Guess {
    /// Each with its sign.
    std::vector<std::pair<Expr, Int>> terms = {};
    /// The offsets of all the rows.
    Run rows = {};
    Int reach = 0, page = 0;
  };
  /// Nothing unless the iterations have different rows. The allocation has `size` bytes.
  std::optional<Guess> guessFor(const Access &access, Int iterations, Int size, Int page);
  /// Those that are in force.
  std::map<const Access *, Guess> guesses;

  /// The footprint rests on what was loaded from these addresses, and on those reached through a pointer.
  void assumeLoaded(const Region &all, const Region &indirectly);
  /// From now on ranks may evaluate different iterations, so loads no longer fetch.
  void stopFetching() { fetching_ = false; }
  /// The addresses that were loaded until then.
  Region loaded() const { return Region(loaded_); }
  /// Those of them that were reached through a pointer, and not by the name of a variable.
  Region loadedIndirectly() const { return Region(loadedIndirectly_); }

private:
  struct Result {
    /// The set of iterations that this is for; 0 if none yet.
    std::uint64_t round = 0;
    Values integers;
    Pointers pointers;
  };
  struct Attempt {
    Iterations iterations;
    Reach reach;
    Expr undecided;
  };

  struct Table {
    /// Null if it has not been scanned.
    const IndexRanges *ranges = nullptr;
    /// Of a table of pointers into one allocation: the lowest.
    Address firstRow = 0;

    Values at(const Reach &entries) const;
  };

  void enter(const Iterations &iterations);
  const Result &resultOf(Expr expr);
  const Values &integersOf(Expr expr) { return resultOf(expr).integers; }
  const Pointers &pointersOf(Expr expr) { return resultOf(expr).pointers; }
  Values computeIntegers(const Node &node);
  Pointers computePointers(const Node &node);
  const Values &condition(Expr expr);
  Attempt attempt(const Access &access, const Iterations &iterations);
  void refine(const Access &access, Attempt whole, int patience, int &budget, std::vector<Reach> &reaches);

  Target search(Expr pointer, Address address, const Values &offsets, Int width);

  // Loads.cpp
  struct Entries;
  std::optional<Entries> entriesOf(const Node &node, Int width, Int limit, bool &exact);
  Values loadIntegers(const Node &node);
  bool leadsToRecords(const Node &node);
  Pointers loadPointers(const Node &node);
  Values distance(const Node &node);
  Values fftOffsets(const Node &node);
  Pointers fftArrays(const Node &node);

  // Inspection.cpp
  /// Null unless it has been scanned, which it is if the number of entries is `worthwhile`.
  const Table *tableOf(const Node &load, const Reach &entries, Run worthwhile);
  Values loadIndices(const Node &node);
  /// For a pointer from a scanned table: the same bytes, as offsets from one address.
  std::optional<Reach> locateInRows(Expr pointer, Expr offset, bool exactly);
  std::optional<Reach> locateInRows(const Access &access);

  // Guesses.cpp
  void findBoundedTerms(Expr expr, Int sign, Int size, Guess &guess);
  Values startsOfRows(const Guess &guess);
  Values narrow(const Reach &reach, Int width, const Guess &guess);

  const Footprint &footprint_;
  std::span<const Int> arguments_;
  Memory &memory_;
  std::vector<Result> results_;
  Iterations iterations_{};
  std::uint64_t round_ = 1;
  /// The first condition on an index that these iterations left open.
  Expr undecided_ = noExpr;
  bool fetching_ = true;
  std::vector<Run> loaded_, loadedIndirectly_;
  /// The access that is being evaluated, if any.
  const Access *access_ = nullptr;
  std::set<const Access *> enumerated_;
  Int mostRecords_ = manyRecords;
  std::set<const Node *> unread_;
  bool scansRows_ = false;
  std::map<const Node *, Int> worth_;
  std::map<const Node *, Table> tables_;
  std::set<Address> changing_;
};

} // namespace hpdl
