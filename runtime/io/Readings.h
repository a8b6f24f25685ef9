// Carries rank 0's readings of a clock to the other ranks. Rank 0 waits for no answer, and a program that
// does little but read the clock gets many readings in one message. Each is still a true reading.
#pragma once

#include "io/CoveredCall.h"

namespace hpdl::io {

/// Both are collective. If the ranks have done anything together since the last reading, they meet first: the
/// time after a loop is no earlier than its last iteration.
void beginReading();
/// Rank 0's bytes, for all.
void shareReading(const char *call, Bytes result, std::initializer_list<Bytes> outputs);

/// In replicated code that is about to be silent for long, since the others may be waiting for readings.
void sendReadings();

} // namespace hpdl::io
