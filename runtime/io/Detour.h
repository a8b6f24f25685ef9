// Code that runs on another process's behalf, or only on trial, must not act on files as it pleases. While a
// detour is set, it hears of each covered call that reaches outside the process, and may change the names.
#pragma once

#include "io/Callers.h"
#include "io/CoveredCall.h"

#include <fcntl.h>
#include <sys/utsname.h>

/// In the body of an interposed function: whether there is a detour, and the call is not a library's private
/// one.
#define HPDL_IS_DETOURED                                                                                     \
  (::hpdl::io::detour != nullptr && !::hpdl::io::isPrivateCall(__builtin_return_address(0), symbol))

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
    /// Its path is the name of a variable of the environment.
    Variable,
    // The rest have no path.
    /// These come before a write to standard error, an `fflush` of standard output or of all streams, and a
    /// `write` of `size` bytes to standard output.
    WriteErrors,
    FlushOutput,
    FlushAll,
    WriteOutput,
    /// Asks for the size of the file whose descriptor is in `folder`, or for the position in it.
    Measure,
    /// Any other use of files.
    Other,
    StartProgram,
    Communicate,
  } kind;
  int folder = AT_FDCWD;
  const char **path = nullptr;
  /// Of `open` or `unlinkat`.
  int flags = 0;
  /// The new name, for Rename.
  const char **target = nullptr;
  std::size_t size = 0;
};

/// What a process learns when it asks who and where it is.
struct Identity {
  pid_t process, parent;
  utsname host;
  bool isTerminal[3];
};

class Detour {
public:
  virtual void route(Call call, const PathUse &use) = 0;
  /// That of the process on whose behalf the call is made, or null for this one's.
  virtual const Identity *identityFor(Call call) = 0;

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
