// State of the process and of the C library that a `single` may change, and that the other ranks then need.
#pragma once

#include "comm/Packing.h"

namespace hpdl::io {

/// At the start of a construct.
void forgetHiddenChanges();

/// On rank 0: the random number generators, and what the construct has changed of the working folder, the
/// environment, the umask and the locale.
void writeHiddenState(Writer &out);
/// On the other ranks.
void readHiddenState(Reader &in);

} // namespace hpdl::io
