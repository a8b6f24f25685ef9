// Brings stdio under the covered calls.
#pragma once

#include <cstdio>

namespace hpdl::serial {

/// stdio reaches the kernel without going through `read` and `write`, but through a table of functions that
/// all streams of a kind share. This points that table at the runtime.
void redirectTableOf(std::FILE *stream);

} // namespace hpdl::serial
