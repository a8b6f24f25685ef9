// Tries what this folder assumes of the system, so that a system that differs gets a message and not a wrong
// answer.
#pragma once

namespace hpdl::platform {

/// The first assumption that does not hold, in words that can follow "the runtime needs"; null if all do.
/// Call it before stdio's tables are changed. The program cannot tell that it has run.
const char *brokenAssumption();

} // namespace hpdl::platform
