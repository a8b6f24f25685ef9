// What the rest of the runtime may ask about the program's use of OpenMP.
#pragma once

namespace hpdl::io {

/// Whether this rank may run the iterations of a shared loop on more than one thread.
bool hasThreads();

} // namespace hpdl::io
