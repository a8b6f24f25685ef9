// glibc's allocator, under the names that the runtime's own malloc does not take over.
#pragma once

#include <cstddef>

namespace hpdl::platform::libc {

void *malloc(std::size_t size) asm("__libc_malloc");
void *calloc(std::size_t count, std::size_t size) asm("__libc_calloc");
void *realloc(void *start, std::size_t size) asm("__libc_realloc");
void *memalign(std::size_t alignment, std::size_t size) asm("__libc_memalign");
void free(void *start) asm("__libc_free");
/// For a block from those. Another allocator that the program links may define malloc_usable_size too.
std::size_t usableSize(void *start);

/// Every block starts at a multiple of this.
constexpr std::size_t alignment = 16;

} // namespace hpdl::platform::libc
