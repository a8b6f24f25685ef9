// In a job of coupled programs, a call may still be running in one program while the caller goes on. What the
// two do outside their processes must keep its serial order, and the relay sees to that.
#pragma once

#include "base/Context.h"
#include "io/Ending.h"

#include <string_view>

namespace hpdl::io {

class Relay {
public:
  enum class Act { Print, Look, Change };

  /// The program is about to write to the console, to look at a file, or to change anything else. This rank
  /// holds no lock of the communicator's.
  virtual void awaitTurn(Act /*act*/) {}
  /// On rank 0, for a write to the console. Returns whether it has taken the text. It never waits.
  virtual bool takeOutput(int fd, std::string_view text) = 0;
  /// First thing in an exit or a crash, in the context of the code that makes it.
  virtual void leaving(Ending ending) = 0;
  /// The program has crashed, and this rank has nothing more to print.
  virtual void dying(int /*signal*/) {}

protected:
  ~Relay() = default;
};

inline constinit Relay *relay = nullptr;

inline void awaitTurn(Relay::Act act) {
  if (relay == nullptr) return;
  const KeepErrno error;
  const ContextScope scope(Context::Runtime);
  relay->awaitTurn(act);
}

} // namespace hpdl::io
