// Some of the program's code runs where the serial program does not run it: a worker's constructors, and a
// rehearsal. It must leave everything outside the process alone.
#pragma once

#include "farm/Overlay.h"
#include "io/Diversion.h"

#include <sys/stat.h>

namespace hpdl::farm {

/// On one rank, the runtime's own calls cannot be told from the program's. A proxied function runs on a
/// thread of the runtime's.
inline bool isProgramsCall(io::Call call) {
  return context() == Context::Alone || call.role != io::Role::Private || io::diversion != nullptr;
}

/// What is written goes nowhere, and nothing is made, removed or renamed.
class Sealed final : public io::Detour {
public:
  /// It gets the name of a call that is about to be made. It need not return.
  using Hook = void (*)(const char *call);

  /// `onChange` hears of a change that is left out, and that later code could depend on. `onAct` hears of
  /// what cannot be left out, and must not return. `identity` may be null.
  Sealed(Hook onChange, Hook onAct, const io::Identity *identity)
      : onChange_(onChange), onAct_(onAct), identity_(identity) {}

  void route(io::Call call, const io::PathUse &use) override {
    using enum io::PathUse::Kind;
    if (!isProgramsCall(call)) return;
    if (use.kind == Other || use.kind == StartProgram || use.kind == Communicate) onAct_(call.name);
    if (use.path == nullptr || *use.path == nullptr) return;
    if (!Overlay::writes(use)) {
      if (use.kind == Open && isPipe(use)) onAct_(call.name);
      return;
    }
    if (!Overlay::onlyAppends(use) && !Overlay::isSpecial(*use.path)) onChange_(call.name);
    // A folder seems to be there already, and anything else to be gone.
    *use.path = use.kind == Open ? "/dev/null" : use.kind == MakeFolder ? "/" : "";
  }

  const io::Identity *identityFor(io::Call call) override {
    return isProgramsCall(call) ? identity_ : nullptr;
  }

private:
  /// What is read from one is gone.
  static bool isPipe(const io::PathUse &use) {
    const KeepErrno error;
    const ContextScope scope(Context::Runtime);
    struct stat status{};
    return fstatat(use.folder, *use.path, &status, 0) == 0 && S_ISFIFO(status.st_mode);
  }

  Hook onChange_, onAct_;
  const io::Identity *identity_;
};

} // namespace hpdl::farm
