// A served program's end of a job of coupled programs.
#pragma once

#include <string>

namespace hpdl::coupled::server {

/// At start-up, if the job has a caller.
void start();
/// From the program's first constructor. Returns when the others are to run.
void awaitStart();
/// In place of `main`.
[[noreturn]] void serve();

/// After the program's `destructor` functions.
void reachLastMark();
void continueAlone(const std::string &action, bool endsMpi);
void leaveCaller();

} // namespace hpdl::coupled::server
