// Keeps a rank's memory close to its share of each large array.
#pragma once

#include "coherence/Arrays.h"

namespace hpdl {

/// Turns huge pages off where this rank is about to get only thin slices of an array.
void choosePageSize(const Array &array, const State &next);
/// The same around halos, each of which would have a whole huge page cleared for it.
void choosePageSize(Arrays &arrays, const Transfers &transfers);

/// The pages that this rank will not need once the array is in its next state. Each is named only once,
/// because to release a page and touch it again costs as much as several copies of it.
Region takeSparePages(Array &array, const State &next);
void releasePages(const Array &array, const Region &pages);

} // namespace hpdl
