// Keeps a rank's threads out of an OpenMP loop whose iterations may meet through two pointers into a thread's
// own array.
#pragma once

#include "evaluate/Evaluator.h"

#include <cstdarg>

namespace hpdl {

/// Not collective. On the first thread, for a loop that has begun.
bool mayMeetThroughAliases(const char *footprint, const Counts &counts, std::va_list arguments);

} // namespace hpdl
