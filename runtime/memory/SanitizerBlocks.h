// Living with a sanitizer, whose allocator takes the place of the runtime's.
#pragma once

namespace hpdl::memory {

/// From now on, the blocks that replicated code gets from that allocator are recorded too.
void recordSanitizerBlocks();

} // namespace hpdl::memory
