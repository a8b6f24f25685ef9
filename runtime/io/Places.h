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

/// How many texts `strtok` has been given.
inline constinit std::int64_t tokenisedTexts = 0;
/// Unless this is null, its place is not the serial run's, and this describes the text in which that lies.
inline constinit const char *lostTokens = nullptr;

} // namespace hpdl::io
