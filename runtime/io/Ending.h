// How an iteration ended the program.
#pragma once

namespace hpdl::io {

struct Ending {
  enum Kind { None, Exit, QuickExit, ImmediateExit, Signal };
  Kind kind = None;
  /// The status or the signal.
  int code = 0;
  int rank = 0;
};

} // namespace hpdl::io
