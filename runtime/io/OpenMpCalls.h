// What the rest of the runtime may ask about the program's use of OpenMP.
#pragma once

namespace hpdl::io {

/// On how many threads this rank may run the iterations of a shared loop.
int threadsOfRank();

} // namespace hpdl::io
