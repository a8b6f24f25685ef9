// Stops an exception that is leaving a shared construct, so that the construct can be undone.
//
// Generated code has `catch (hpdl::Leaving &)` around the iterations. `catch (...)` would not do: it would
// unwind the stack, and so run destructors, for an exception that the serial program does not catch at all.
// The C++ library asks a handler's type_info whether it catches an exception, so this file supplies one that
// answers from the state of the runtime.
#include "execute/Program.h"
#include "hpdl/runtime.h"
#include "platform/Handlers.h"

#include <typeinfo>

namespace hpdl {
namespace {

/// An exception that no handler of the program's awaits ends the program instead, since that need not wait
/// for later iterations.
bool mayUndo(int generatedHandlers) {
  return context() == Context::Apart && program().executor && program().executor->survivesExceptions() &&
         platform::countHandlers() > generatedHandlers;
}

class LeavingType final : public std::type_info {
public:
  LeavingType() : type_info("N4hpdl7LeavingE") {}

  bool __do_catch(const std::type_info * /*thrown*/, void ** /*object*/, unsigned /*depth*/) const override {
    return mayUndo(1);
  }
};

} // namespace

/// It has no destructor, because directives may run in the program's last one.
struct LeavingStorage {
  LeavingStorage() { new (bytes) LeavingType; }
  alignas(LeavingType) std::byte bytes[sizeof(LeavingType)];
};
[[gnu::visibility("default")]] LeavingStorage leaving asm("_ZTIN4hpdl7LeavingE");

} // namespace hpdl

using namespace hpdl;

int hpdl_loop_stops_exception(const hpdl_loop *loop) {
  if (loop->shared == 0 || !mayUndo(0)) return 0;
  RuntimeCall()->executor->giveUp(Reason::Exception);
  return 1;
}
