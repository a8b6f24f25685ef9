// State of the process and of the C library that a construct may change, and that the other ranks then need.
#pragma once

#include "comm/Packing.h"

namespace hpdl::io {

/// At the start of a construct.
void forgetHiddenChanges();
/// Changes from now on are those of the chunk that starts with this iteration.
void dateHiddenChanges(std::int64_t iteration);
bool hasHiddenChanges();
/// Collective, after a loop. Every rank gets the setting that the last iteration to change it has left.
void uniteHiddenChanges();

/// On rank 0: the random number generators, and what the construct has changed of the working folder, the
/// environment, the umask and the locale.
void writeHiddenState(Writer &out);
/// On the other ranks.
void readHiddenState(Reader &in);

} // namespace hpdl::io
