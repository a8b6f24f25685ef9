// Evaluates a footprint's expressions for a set of iterations.
#pragma once

#include "evaluate/Memory.h"
#include "geometry/Values.h"

#include <functional>
#include <map>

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

struct Column;
struct IndexRanges;

class Evaluator {
public:
  Evaluator(const Footprint &footprint, std::span<const Int> arguments, Memory &memory);

  const Footprint &footprint() const { return footprint_; }
  Values integers(Expr expr, const Iterations &iterations = {});
  Pointers pointers(Expr expr, const Iterations &iterations = {});
  /// Halves the iterations where that decides a condition on the index.
  std::vector<Reach> reach(const Access &access, const Iterations &iterations);

  /// Where `width` bytes at `offsets` from `address`, a value of `pointer`, lie.
  Target targetOf(Expr pointer, Address address, const Values &offsets, Int width);
  /// The allocation or variable that holds this byte.
  std::optional<Block> find(Address address);
  Memory &memory() const { return memory_; }

  /// Gives null for a column that is to stay unknown.
  using Scanner = std::function<const IndexRanges *(const Column &)>;
  /// From now on, the loads of this access that depend on an index are bounded by what `scanner` has found.
  void scanIndices(const Access &access, const Iterations &all, const Scanner &scanner);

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
  std::optional<std::vector<Address>> loadAddresses(const Node &node, Int width, Int limit, bool &exact);
  Values loadIntegers(const Node &node);
  Pointers loadPointers(const Node &node);
  Values distance(const Node &node);
  Values fftOffsets(const Node &node);
  Pointers fftArrays(const Node &node);

  // IndexRanges.cpp
  Values loadIndices(const Node &node);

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
  std::vector<const Access *> scanned_;
  const Scanner *scanner_ = nullptr;
  std::map<const Node *, const IndexRanges *> ranges_;
};

} // namespace hpdl
