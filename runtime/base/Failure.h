// Ending the job with a message.
#pragma once

#include "base/Place.h"

#include <source_location>

/// States an invariant of the runtime itself. It is checked in every build, since a wrong answer costs more
/// than the test.
#define HPDL_ASSERT(...)                                                                                     \
  (__builtin_expect(static_cast<bool>(__VA_ARGS__), 1) ? void() : ::hpdl::failInternally(#__VA_ARGS__))

namespace hpdl {

/// Prints "FILE:LINE: hpdl: MESSAGE" on this process's own standard error. Line 0 stands for no place.
void printMessage(Place place, const std::string &message);

/// Prints the message from any rank, and exits with a failure, at which the launcher ends the other ranks.
[[noreturn]] void fail(Place place, const std::string &message);

[[noreturn]] void failInternally(const char *condition,
                                 std::source_location where = std::source_location::current());

} // namespace hpdl
