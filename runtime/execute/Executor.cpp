#include "execute/Executor.h"

#include "execute/Program.h"
#include "platform/Handlers.h"

namespace hpdl {
namespace {

constexpr std::size_t usualSize = 1024;
/// Tests run a rank on each thread.
[[gnu::tls_model("initial-exec")]] thread_local void *spare = nullptr;

} // namespace

void *Executor::operator new(std::size_t size) {
  if (size <= usualSize && spare != nullptr) return std::exchange(spare, nullptr);
  return ::operator new(std::max(size, usualSize));
}

void Executor::operator delete(void *memory, std::size_t size) {
  if (size <= usualSize && spare == nullptr)
    spare = memory;
  else
    ::operator delete(memory);
}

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

bool Launch::mayBeCaught() const { return statement->footprint().throws && platform::countHandlers() > 0; }

Chunk Launch::allIterations() const {
  const Counts &counts = invocation.counts;
  return {Run{0, counts[0]}, Run{0, counts[1]}, Run{0, counts[2]}};
}

} // namespace hpdl
