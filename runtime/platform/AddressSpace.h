// Addresses that are free in every process, so that all ranks can put the same things there.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hpdl::platform {

// With 47 bits of address, Linux loads an executable at 0x40'0000 or above 0x5555'0000'0000. It maps
// libraries down from the top, down from 0x1556'0000'0000 if the stack is unlimited, or up from
// 0x2aaa'0000'0000.
constexpr std::uintptr_t fixedSlabs = 0x3000'0000'0000, fixedPages = 0x3600'0000'0000,
                         fixedPagesEnd = 0x4a00'0000'0000, freshPagesEnd = 0x4f00'0000'0000,
                         passingPagesEnd = 0x4f40'0000'0000, fixedStackEnd = 0x5000'0000'0000;

/// Maps zeroed pages that cost nothing until they are touched. Returns false if that place is taken, or lies
/// beyond this machine's addresses.
bool mapAt(std::uintptr_t start, std::size_t size);

/// Before `main` is called: it will run on a stack that ends at fixedStackEnd, if that place can be had.
void useFixedStack();

/// The function will run after the program's constructors, on the stack of `main` and just before it.
void runBeforeMain(void (*function)());

} // namespace hpdl::platform
