// Where replicated code has got to in what it has open, as far as no descriptor shows that.
#pragma once

#include <cstdint>
#include <map>

namespace hpdl::io {

/// A number for each handle, which changes as the program goes on through it.
using Places = std::map<const void *, std::int64_t>;

/// From opendir.
Places placesInFolders();
/// From fmemopen and open_memstream.
Places placesInMemoryStreams();

/// The run has resumed, and has given `strtok` no text since. So its place is not the serial run's.
inline constinit bool hasLostTokens = false;

} // namespace hpdl::io
