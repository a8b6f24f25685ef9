#include "base/Context.h"

#include <atomic>

namespace hpdl {
namespace {

std::atomic<bool> running = false;
// The default model may allocate at a thread's first access, and malloc asks for the context.
[[gnu::tls_model("initial-exec")]] thread_local volatile Context current = Context::OtherThread;

} // namespace

Context context() { return running.load(std::memory_order_relaxed) ? current : Context::Alone; }

void setContext(Context context) { current = context; }

void setRunning(bool value) { running = value; }

} // namespace hpdl
