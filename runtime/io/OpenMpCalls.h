// What the rest of the runtime may ask about the program's use of OpenMP.
#pragma once

namespace hpdl::io {

/// On how many threads this rank may run the iterations of a shared loop.
int threadsOfRank();

/// The threads that this rank has for a generated region, once some file has such regions.
inline int ownThreads = 0;
/// The iterations of the loop that the first thread has begun may meet, so they must not run on a team.
inline bool loopKeepsOrder = false;

} // namespace hpdl::io
