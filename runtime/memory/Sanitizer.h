// Living with a sanitizer, whose allocator takes the place of the runtime's.
#pragma once

#include <cstddef>

namespace hpdl::memory {

bool underSanitizer();

/// Starts recording the blocks of the sanitizer's allocator, if there is one.
void followSanitizer();

/// The size of a static variable without the guard bytes that AddressSanitizer may count as part of it.
std::size_t withoutRedZone(std::byte *start, std::size_t size);

} // namespace hpdl::memory
