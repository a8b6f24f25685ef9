// Some of the program's code runs where the serial program does not run it: a worker's constructors, and a
// rehearsal. It must leave files alone.
#pragma once

#include "farm/Overlay.h"
#include "io/Diversion.h"

namespace hpdl::farm {

/// On one rank, the runtime's own calls cannot be told from the program's. A proxied function runs on a
/// thread of the runtime's.
inline bool isProgramsCall(io::Call call) {
  return context() == Context::Alone || call.role != io::Role::Private || io::diversion != nullptr;
}

/// What is written goes nowhere, and nothing is removed or renamed.
class Sealed final : public io::Detour {
public:
  /// If given, `onAct` is called before anything that later code could depend on, with the name of the call.
  explicit Sealed(void (*onAct)(const char *call) = nullptr) : onAct_(onAct) {}

  void route(io::Call call, const io::PathUse &use) override {
    using enum io::PathUse::Kind;
    if (!isProgramsCall(call)) return;
    const bool writes = Overlay::writes(use) && *use.path != nullptr && !Overlay::isSpecial(*use.path);
    const bool acts = writes ? !Overlay::onlyAppends(use)
                             : use.kind == Other || use.kind == StartProgram || use.kind == Communicate;
    if (acts && onAct_ != nullptr) onAct_(call.name);
    if (writes && use.kind != MakeFolder) *use.path = use.kind == Open ? "/dev/null" : "";
  }

private:
  void (*onAct_)(const char *);
};

} // namespace hpdl::farm
