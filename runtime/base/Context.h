// Who is running: the question that every entry point and interposed function asks first.
#pragma once

#include <atomic>
#include <cerrno>

namespace hpdl {

enum class Context {
  /// No launcher, one rank, a program that runs MPI itself, or before start-up and after shut-down.
  Alone,
  /// The first thread, in user code that every rank runs in step.
  Replicated,
  /// The first thread, in an iteration or a `single`: this rank is on its own.
  Apart,
  /// Inside the runtime, or inside MPI.
  Runtime,
  /// A thread other than the first, unless it has entered the runtime.
  OtherThread,
};

namespace detail {
inline constinit std::atomic<bool> running = false;
// The default model may allocate at a thread's first access, and malloc asks for the context.
[[gnu::tls_model("initial-exec")]] inline thread_local constinit volatile Context current =
    Context::OtherThread;
} // namespace detail

/// Safe to call from malloc and from signal handlers.
inline Context context() {
  return detail::running.load(std::memory_order_relaxed) ? detail::current : Context::Alone;
}
inline void setContext(Context context) { detail::current = context; }
/// Until this is set, and once it is cleared, every thread's context is Alone.
inline void setRunning(bool value) { detail::running = value; }

class ContextScope {
public:
  explicit ContextScope(Context inner) : outer_(context()) { setContext(inner); }
  ~ContextScope() { setContext(outer_); }
  ContextScope(const ContextScope &) = delete;
  ContextScope &operator=(const ContextScope &) = delete;

private:
  Context outer_;
};

/// Leaves errno as it found it, or as `value` says.
class KeepErrno {
public:
  KeepErrno() = default;
  ~KeepErrno() { errno = value; }
  KeepErrno(const KeepErrno &) = delete;
  KeepErrno &operator=(const KeepErrno &) = delete;

  int value = errno;
};

} // namespace hpdl
