// errno and the flags of floating-point exceptions, which an iteration sets on its own rank only. To tell the
// other ranks after each loop would cost a barrier, so they agree only when the program may look.
#pragma once

#include "base/Ir.h"
#include "comm/Communicator.h"
#include "geometry/Region.h"

namespace hpdl {

/// Between a shared construct and the next closing of data, errno holds a value that nothing sets, so that
/// any change to it shows. The compiler closes data before code that may read errno.
class ErrorState {
public:
  explicit ErrorState(Communicator &comm) : comm_(comm) {}

  // Each of these takes the program's errno, and gives it the value that the program is to see next.

  /// Before a shared construct. It is collective for one that may look at what earlier loops left.
  void beginConstruct(int &error, const Footprint &footprint);
  /// Before a chunk that starts with this iteration. The chunk before it, if any, has been run.
  void beginChunk(int &error, Int first);
  void endConstruct(int &error, bool undone);
  bool errnoIsDeferred() const { return deferred_; }
  /// Collective, once data has been closed.
  void agreeOnErrno(int &error) {
    if (deferred_) agree(error);
  }

  /// Some ranks may have raised exceptions that others have not.
  void flagsMayDiffer() { flagsMayDiffer_ = true; }
  /// Collective.
  void agreeOnFlags();

private:
  /// The last value that this rank has seen errno take. The greatest is the serial program's.
  struct Change {
    Int construct = 0, iteration = 0, value = 0;
    auto operator<=>(const Change &) const = default;
  };

  void agree(int &error);
  void endChunk(int error);

  Communicator &comm_;
  bool deferred_ = false, flagsMayDiffer_ = false;
  /// What each chunk starts with.
  int initial_ = 0;
  Int constructs_ = 0;
  std::optional<Int> chunk_;
  Change latest_, beforeConstruct_;
};

/// Collective. Gives every rank the rounding mode, the traps, the flags and the like of rank 0.
void shareFloatingPointEnvironment(Communicator &comm);

} // namespace hpdl
