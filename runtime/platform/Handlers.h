// What the C++ exception tables say.
#pragma once

namespace hpdl::platform {

/// Whether any caller on this thread is inside a `try` block. It takes about a microsecond for each frame.
bool isInsideTry();

} // namespace hpdl::platform
