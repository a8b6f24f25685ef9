// What the driver adds to a link.
#pragma once

#include "driver/CommandLine.h"

namespace hpdlc {

/// The flags that go before and after the user's. Both are empty unless an executable or shared library
/// results.
struct LinkFlags {
  Words before, after;
};

/// Whether an executable or a shared library results.
bool linksProgram(const CommandLine &command);

LinkFlags linkFlags(const CommandLine &command);

} // namespace hpdlc
