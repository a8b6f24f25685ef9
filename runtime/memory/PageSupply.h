// Zeroed pages for large blocks. Callers take turns: see BlockTable.cpp.
#pragma once

#include "memory/Heaps.h"

namespace hpdl::memory {

/// The pages set aside for one block, which starts at one of them.
struct PageRun {
  std::byte *begin = nullptr, *start = nullptr, *end = nullptr;
  Heap heap = Heap::Program;
};

/// At least `size` bytes from `start`, which is a multiple of `alignment`. All null if memory has run out.
PageRun takePages(Heap heap, std::size_t size, std::size_t alignment);
void returnPages(const PageRun &run);

} // namespace hpdl::memory
