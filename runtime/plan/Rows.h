// Rewrites accesses through tables of rows, as in a[i][j][k], as accesses to one flat array. That can be done
// where the rows are evenly spaced in one block, and then a plan takes no longer for a million rows than for
// ten.
#pragma once

#include "evaluate/Evaluator.h"
#include "plan/State.h"

namespace hpdl {

struct FlatFootprint {
  Footprint footprint;
  std::vector<Int> arguments;
  /// The addresses on which the rewriting rests, and those of them that were reached through a pointer.
  Region loaded, loadedIndirectly;

  Evaluator evaluator(Memory &memory) const;
};

/// Fewer rows are planned one by one in no time.
inline constexpr Int manyRows = 32;

struct RowTable {
  Address root;
  /// How many pointers lead from there to a row.
  int depth;
};

// All ranks call these together.

/// Those through which the code reaches many rows, the deepest first.
std::vector<RowTable> findRowTables(const Footprint &footprint, std::span<const Int> arguments,
                                    const Counts &counts, Store &store);
/// Null if no access can be rewritten.
std::shared_ptr<const FlatFootprint> flattenRows(const Footprint &footprint, std::span<const Int> arguments,
                                                 const Counts &counts, Store &store);

} // namespace hpdl
