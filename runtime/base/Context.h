// Who is running: the question that every entry point and interposed function asks first.
#pragma once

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

/// Safe to call from malloc and from signal handlers.
Context context();
void setContext(Context context);
/// Until this is set, and once it is cleared, every thread's context is Alone.
void setRunning(bool value);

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
