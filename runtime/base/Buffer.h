// Memory of the runtime's own for copies of the program's data.
#pragma once

#include <cstddef>
#include <vector>

namespace hpdl {

/// A fault for each small page takes several times as long as to fill it. So a large block asks for huge
/// pages, and is used again, unless the system has needed the memory meanwhile.
void *allocateBuffer(std::size_t size);
void freeBuffer(void *start, std::size_t size);

/// New elements are not set.
template <class T> struct BufferAllocator {
  using value_type = T; // NOLINT(readability-identifier-naming): the standard's name

  T *allocate(std::size_t count) { return static_cast<T *>(allocateBuffer(count * sizeof(T))); }
  void deallocate(T *start, std::size_t count) { freeBuffer(start, count * sizeof(T)); }
  void construct(T * /*place*/) {}
  bool operator==(const BufferAllocator &) const = default;
};

using Buffer = std::vector<std::byte, BufferAllocator<std::byte>>;

} // namespace hpdl
