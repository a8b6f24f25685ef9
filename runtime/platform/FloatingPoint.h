// The floating-point environment.
#pragma once

#include <cfenv>

namespace hpdl::platform {

/// While it lives, these exceptions do not trap. At its end their flags are as they were before it.
class HeldExceptions {
public:
  explicit HeldExceptions(int which)
      : which_(which), flags_(std::fetestexcept(which)), traps_(fegetexcept() & which) {
    if (flags_ != 0) std::feclearexcept(flags_);
    if (traps_ != 0) fedisableexcept(traps_);
  }
  ~HeldExceptions() {
    if (const int flags = std::fetestexcept(which_); flags != 0) std::feclearexcept(flags);
    if (flags_ != 0) fesetexcept(flags_);
    if (traps_ != 0) feenableexcept(traps_);
  }
  HeldExceptions(const HeldExceptions &) = delete;
  HeldExceptions &operator=(const HeldExceptions &) = delete;

  /// Whether any has been raised since.
  bool raised() const { return std::fetestexcept(which_) != 0; }

private:
  int which_, flags_, traps_;
};

/// Sets the flags of all exceptions to these, without trapping.
inline void setExceptionFlags(int flags) {
  std::feclearexcept(FE_ALL_EXCEPT);
  fesetexcept(flags);
}

/// The rounding, the traps and the treatment of denormal numbers. glibc also stores the flags in a femode_t.
inline femode_t floatingPointModes() {
  const int flags = std::fetestexcept(FE_ALL_EXCEPT);
  femode_t modes{};
  std::feclearexcept(FE_ALL_EXCEPT);
  fegetmode(&modes);
  fesetexcept(flags);
  return modes;
}

} // namespace hpdl::platform
