// Makes one block of the rows of a table that were allocated one by one, and lie on one shelf of the heap.
// docs/internals/runtime.md explains the rules.
#pragma once

#include "coherence/Arrays.h"
#include "plan/Rows.h"

namespace hpdl {

/// Collective, if the table has not been surveyed before. Data must be open.
void joinRows(Arrays &arrays, const RowTable &table, const observe::Site &site);

/// Collective. Makes the rows that are left current everywhere, and allocations of their own again.
void separateRows(Arrays &arrays, Array &joined, const observe::Site &site);

/// For a row that replicated code frees. It keeps its slot until the block goes, which is not before the next
/// plan if its contents matter.
void freeRow(Arrays &arrays, Array &joined, Address row, bool contentsMatter);
/// Collective. Separates the blocks most of whose rows have been freed. Data must be open.
void separateFreedRows(Arrays &arrays, const observe::Site &site);

} // namespace hpdl
