// Where large buffers come from, if not from the C library.
#pragma once

#include <cstddef>

namespace hpdl {

struct BufferSource {
  void *(*take)(std::size_t size) = nullptr;
  void (*give)(void *start, std::size_t size) = nullptr;
};

/// It may be set only before the first such buffer.
inline constinit BufferSource bufferSource;

} // namespace hpdl
