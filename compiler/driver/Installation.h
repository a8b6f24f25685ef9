// Where the rest of hpdl is. The build tree and an installed prefix have one shape, and either may be moved.
#pragma once

#include "driver/CommandLine.h"

namespace hpdlc {

/// A path below the prefix, which is the parent of the driver's folder.
std::string installed(const std::string &path);

/// These are where CMake found them.
std::string clangResourceFolder();
Words mpiLibraries();

/// Makes <hpdl/...> and <mpi.h> visible, after the user's own folders.
Words includeFlags();

} // namespace hpdlc
