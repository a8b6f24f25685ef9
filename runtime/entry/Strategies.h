// The one place where a way of running a loop is chosen.
#pragma once

#include "execute/Executor.h"
#include "proxy/ProxyExecutor.h"

namespace hpdl {

/// The first that applies runs the construct. Those after the serial one may count on a plan with a schedule.
inline constexpr const Strategy *strategies[] = {
    &replicatedStrategy, &governedStrategy, &serialStrategy, &proxy::strategy,    &dynamicStrategy,
    &pipelineStrategy,   &scanStrategy,     &relayStrategy,  &overlappedStrategy, &staticStrategy,
};

} // namespace hpdl
