// Zeroed pages for large blocks. Callers take turns: see LargeBlocks.cpp.
#pragma once

#include <cstddef>

namespace hpdl::memory {

/// The pages set aside for one block, which starts at one of them.
struct PageRun {
  std::byte *begin = nullptr, *start = nullptr, *end = nullptr;
};

constexpr std::size_t roundUp(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit * unit; }

/// At least `size` bytes from `start`, which is a multiple of `alignment`. All null if memory has run out.
PageRun takePages(std::size_t size, std::size_t alignment);
void returnPages(const PageRun &run);

} // namespace hpdl::memory
