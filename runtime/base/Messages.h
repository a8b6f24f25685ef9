// Where the runtime's own messages go.
#pragma once

namespace hpdl {

/// Standard error, or a copy of what that was before the runtime sent it elsewhere.
inline constinit int messageDescriptor = 2;

} // namespace hpdl
