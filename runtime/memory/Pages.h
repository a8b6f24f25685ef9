// Page protection, for closing data lazily. Faults on protected pages go to hooks::faulted.
#pragma once

#include "platform/Machine.h"

#include <cstddef>
#include <cstdint>

namespace hpdl::memory {

using platform::hugePageSize, platform::pageSize;

/// False under sanitizers, valgrind and debuggers, or with HPDL_CLOSE=eager. The same on every rank.
bool canProtect();

/// These take whole pages.
void protect(void *start, std::int64_t size);
void unprotect(void *start, std::int64_t size);
/// Gives the pages back to the system. Those of a heap block read as zero afterwards.
void discard(void *start, std::int64_t size);
/// False for a page that has not been touched, or has been discarded or swapped out.
bool isResident(void *page);
/// Large heap blocks start out with huge pages. Turn them off before first touching a block that is split by
/// columns or cyclically, or each rank pays for all of it. Takes a whole block with its own pages.
void useHugePages(void *start, std::int64_t size, bool wanted);

/// Whether the program has threads on this rank, which could see pages that are unprotected but not yet
/// filled.
bool programHasThreads();
/// Read and write protected pages, which stay protected.
void peek(const void *from, void *to, std::int64_t size);
void poke(const void *from, void *to, std::int64_t size);

/// Copies a few bytes from an address that may be null or wild; returns false if it cannot be read. Fast.
bool tryLoad(const void *from, void *to, std::size_t size);

/// In place of memcmp, whose interceptor under a sanitizer would object to bytes that the program never
/// reads.
inline bool areEqual(const std::byte *a, const std::byte *b, std::int64_t size) {
  std::byte differences{};
  for (std::int64_t k = 0; k < size; ++k) differences |= a[k] ^ b[k];
  return differences == std::byte{};
}

} // namespace hpdl::memory
