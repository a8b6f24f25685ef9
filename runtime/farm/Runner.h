// A runner is the program as a worker has started it. In place of `main`, it makes the calls that it is sent.
#pragma once

#include <string>

namespace hpdl::farm {

/// Before the program's constructors run. `scratch` is the worker's folder.
void prepareRunner(const std::string &scratch);
/// Collective. It does not return.
void serveCalls();

} // namespace hpdl::farm
