// The runtime exports some functions that glibc 2.28 does not. The linker then gives the program the
// runtime's, which would have no original to call.
#pragma once

#include <string_view>

namespace hpdl::platform {

/// A function that does what later versions of glibc's does, or null.
void *substituteFor(std::string_view name);

} // namespace hpdl::platform
