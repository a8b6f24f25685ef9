// The sanitizers' libraries, which interpose many of the same functions as the runtime, ahead of it.
#pragma once

#include "platform/Objects.h"

#include <cstddef>

namespace hpdl::platform {

/// Whether a sanitizer's allocator takes the place of the runtime's.
bool underSanitizer();

/// Its allocator calls these after it allocates a block, and before it frees one. It reports realloc as an
/// allocation, a copy and a free.
void followSanitizer(void (*allocated)(void *start, std::size_t size), void (*freeing)(void *start));
/// For `freeing`: whether realloc is the caller.
bool sanitizerIsReallocating();
void excuseFromLeakCheck(const void *start);

/// The size of a static variable without the guard bytes that AddressSanitizer may count as part of it.
std::size_t withoutRedZone(std::byte *start, std::size_t size);

/// Where the sanitizer's code lies; empty if there is none.
AddressRange sanitizerCode();
/// The return address in the frame above the one that holds the return address `code`; null if unknown.
const void *callerOf(const void *code);

} // namespace hpdl::platform
