// Code that runs on another process's behalf, or only on trial, must not act on files as it pleases. While a
// detour is set, it hears of each covered call that reaches outside the process, and may change the names.
#pragma once

#include "io/CoveredCall.h"

#include <fcntl.h>

namespace hpdl::io {

struct PathUse {
  enum Kind {
    Open,
    List,
    /// These ask whether a file is there, for its status, and for its true name.
    Test,
    Status,
    Resolve,
    MakeFolder,
    Remove,
    Rename,
    // The rest have no path.
    /// Asks for the size of the file whose descriptor is in `folder`, or for the position in it.
    Measure,
    /// Any other use of files.
    Other,
    StartProgram,
    Communicate,
  } kind;
  int folder = AT_FDCWD;
  const char **path = nullptr;
  /// Of `open`.
  int flags = 0;
  /// The new name, for Rename.
  const char **target = nullptr;
};

class Detour {
public:
  virtual void route(Call call, const PathUse &use) = 0;

protected:
  ~Detour() = default;
};

inline constinit Detour *detour = nullptr;

/// Comes first in a covered call.
inline Call routed(Call call, const PathUse &use) {
  if (detour != nullptr) detour->route(call, use);
  return call;
}

} // namespace hpdl::io
