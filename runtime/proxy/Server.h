// Rank 0's side of proxied calls. They all run on one thread, so a library may keep its connection per
// thread.
#pragma once

#include "call/Function.h"
#include "comm/Service.h"

#include <vector>

namespace hpdl::proxy {

using call::Function;

/// By number.
std::vector<Function> &functions();
Service &service();

/// Ends the job with a message that starts with the function's name.
[[noreturn]] void fail(const Function &function, const std::string &problem);

/// A letter must be under 2 GiB.
void checkSize(const Function &function, std::size_t bytes);

} // namespace hpdl::proxy
