// Brings stdio under the covered calls.
#pragma once

#include <cstdio>

namespace hpdl::io {

/// From now on, all streams of this one's kind read, write, seek and close through the runtime.
void redirectTableOf(std::FILE *stream);

/// Whether replicated code has a stream from open_memstream open.
bool anyMemoryStream();

/// While the program has only one thread, getc and putc need not lock its streams.
void skipLocks();
/// Before anything starts a thread.
void restoreLocks();

/// Collective, at start-up.
void bufferStandardOutput();

} // namespace hpdl::io
