// Where the iterations of a loop have finished calling proxied functions.
#pragma once

#include "effects/Interpreter.h"

namespace hpdlc {

/// The footprint's `proxy` number for a loop whose body `iteration` has run, unless it makes no proxied call.
std::optional<long> planProxiedCalls(const Interpreter &iteration, const Directive &directive);

} // namespace hpdlc
