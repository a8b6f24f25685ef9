// Page protection, for closing data lazily. Faults on protected pages go to hooks::faulted.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hpdl::memory {

std::int64_t pageSize();

/// False under sanitizers, valgrind and debuggers, or with HPDL_CLOSE=eager. The same on every rank.
bool canProtect();

/// These take whole pages.
void protect(void *start, std::int64_t size);
void unprotect(void *start, std::int64_t size);
/// Gives the pages back to the system. They read as zero afterwards. Heap blocks with their own pages only.
void discard(void *start, std::int64_t size);

/// Whether the program has started threads, which could see pages that are unprotected but not yet filled.
bool programHasThreads();
/// Read and write protected pages, which stay protected.
void peek(const void *from, void *to, std::int64_t size);
void poke(const void *from, void *to, std::int64_t size);

/// Copies a few bytes from an address that may be null or wild; returns false if it cannot be read. Fast.
bool tryLoad(const void *from, void *to, std::size_t size);

} // namespace hpdl::memory
