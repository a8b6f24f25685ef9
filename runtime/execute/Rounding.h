// Sums and products of floating-point numbers round differently when their terms are shared out differently.
#pragma once

namespace hpdl {

/// Whether the program has come to a loop that has such a reduction.
inline constinit bool hasRoundedReduction = false;

} // namespace hpdl
