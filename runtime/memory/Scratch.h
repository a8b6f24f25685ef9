// With HPDL_MEMORY, the program's arrays are shared mappings of a nameless file. Their pages can then be
// taken out of memory at any moment, and the kernel brings each back when it is touched. Any thread may call
// these.
#pragma once

#include "geometry/Region.h"

#include <cstddef>

namespace hpdl::memory::scratch {

bool isWanted();
/// Before MPI starts. Makes the file, and moves the executable's variables into it.
void open();
/// After MPI has started. From now on the limit is kept.
void start();

namespace detail {
inline constinit Int limit = 0;
} // namespace detail
/// The bytes of the file that may be resident. 0 if there is no file, and then the rest does nothing.
inline Int limit() { return detail::limit; }

/// Puts zeros from the file in the place of fresh pages.
void back(void *start, std::size_t size);
/// Before those pages are unmapped.
void forget(void *start);
bool holds(const void *address);

/// These go through the file, and so ignore the protection of pages. The function is given the other parts.
using Rest = std::function<void(Run addresses)>;
void clear(Run addresses, const Rest &rest);
void write(Run addresses, const void *from, const Rest &rest);
/// The kernel is about to store there, and would report a full disk as a bad address.
void reserve(Run addresses);

/// For code that knows what it will need next, and what no longer. The disk works while the caller goes on.
void readAhead(const Region &addresses);
void writeBehind(const Region &addresses);
/// Before a pass of such code.
void beginPass();

} // namespace hpdl::memory::scratch
