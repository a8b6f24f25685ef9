// What the C++ exception tables say.
#pragma once

namespace hpdl::platform {

/// The `catch` clauses that an exception from the caller would be offered to. It takes a few microseconds.
int countHandlers();

} // namespace hpdl::platform
