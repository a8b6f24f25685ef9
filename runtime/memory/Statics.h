// Static variables, from the ELF symbol tables of the program and its libraries.
#pragma once

#include <cstddef>
#include <span>

namespace hpdl::memory {

/// The variable that holds the byte at `address`; empty if there is none.
std::span<std::byte> findStatic(const void *address);

} // namespace hpdl::memory
