#include "platform/ReturnPoint.h"

#include <alloca.h>
#include <cstring>
#include <cxxabi.h>
#include <unwind.h>

namespace hpdl::platform {
namespace {

std::uintptr_t endOfFrameAt(const void *stackPointer) {
  auto address = reinterpret_cast<std::uintptr_t>(stackPointer);
  _Unwind_Backtrace(
      [](_Unwind_Context *frame, void *found) {
        auto &end = *static_cast<std::uintptr_t *>(found);
        if (_Unwind_GetCFA(frame) <= end) return _URC_NO_REASON;
        end = _Unwind_GetCFA(frame);
        return _URC_NORMAL_STOP;
      },
      &address);
  return address;
}

} // namespace

bool ReturnPoint::mark(const void *caller) {
  if (sigsetjmp(registers_, 1) != 0) return true;
  save(caller);
  return false;
}

// The stack is copied word by word, since a sanitizer's memcpy would object to the gaps between variables.
void ReturnPoint::save(const void *caller) {
  std::fegetenv(&environment_);
  std::memcpy(&exceptions_, abi::__cxa_get_globals(), sizeof exceptions_);
  low_ = static_cast<std::uintptr_t *>(__builtin_frame_address(0));
  stack_.resize((endOfFrameAt(caller) - reinterpret_cast<std::uintptr_t>(low_)) / sizeof *low_);
  for (std::size_t k = 0; k < stack_.size(); ++k) stack_[k] = low_[k];
}

void ReturnPoint::go() {
  // The copy must not overwrite the frame that makes it.
  constexpr std::size_t room = 4096;
  void *volatile below = alloca(room);
  static_cast<void>(below);
  restore();
}

void ReturnPoint::restore() {
  for (std::size_t k = 0; k < stack_.size(); ++k) low_[k] = stack_[k];
  std::memcpy(abi::__cxa_get_globals(), &exceptions_, sizeof exceptions_);
  std::fesetenv(&environment_);
  siglongjmp(registers_, 1);
}

} // namespace hpdl::platform
