#include "execute/Executor.h"

#include "execute/Program.h"
#include "platform/Handlers.h"

namespace hpdl {

CachedPlan &Launch::plan() {
  if (cached == nullptr) {
    ++program.constructs;
    cached = &statement->planFor(invocation);
  }
  return *cached;
}

std::unique_ptr<Executor> Launch::start() {
  for (;;) {
    HPDL_ASSERT(!strategies.empty());
    const Strategy &strategy = *strategies[0];
    strategies = strategies.subspan(1);
    if (strategy.applies(*this)) return strategy.start(*this);
  }
}

bool Launch::mayBeCaught() const { return statement->footprint().throws && platform::isInsideTry(); }

Chunk Launch::allIterations() const {
  const Counts &counts = invocation.counts;
  return {Run{0, counts[0]}, Run{0, counts[1]}, Run{0, counts[2]}};
}

} // namespace hpdl
