// A way back to a call that has returned long since.
#pragma once

#include <cfenv>
#include <csetjmp>
#include <cstdint>
#include <vector>

namespace hpdl::platform {

/// setjmp would have to stand in generated code, where it would slow the loop down. So this keeps a copy of
/// the stack too, as far as the end of that function's frame, and the compiler need know nothing.
class ReturnPoint {
public:
  /// Returns false, and then true for `go`. `caller` is the stack pointer of the outermost function whose
  /// variables are to be put back, which must not return in between.
  [[gnu::noinline]] bool mark(const void *caller);
  /// On the same thread, and also from a signal's handler. No destructors run.
  [[noreturn, gnu::noinline]] void go();

private:
  [[gnu::noinline]] void save(const void *caller);
  [[noreturn, gnu::noinline]] void restore();

  /// What the Itanium C++ ABI keeps for each thread.
  struct Exceptions {
    void *caught;
    unsigned uncaught;
  };

  sigjmp_buf registers_{};
  std::fenv_t environment_{};
  Exceptions exceptions_{};
  volatile std::uintptr_t *low_ = nullptr;
  std::vector<std::uintptr_t> stack_;
};

} // namespace hpdl::platform
