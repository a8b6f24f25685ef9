// Starting workers: in the foreground, or so that they outlive the shell.
#pragma once

#include "commands/CommandLine.h"

namespace hpdl::farm {

// These return the exit status.
int work(const CommandLine &line);
int start(const CommandLine &line);

} // namespace hpdl::farm
