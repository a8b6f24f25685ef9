// The program reads rank 0's clocks, but the kernel judges a deadline by this host's.
#pragma once

#include "io/CoveredCall.h"

#include <ctime>

namespace hpdl::io {

/// The same moment on this rank's clock. The result may point to `moved`.
const timespec *onOwnClock(Call call, clockid_t clock, const timespec *deadline, timespec &moved);

/// For arguments that have been taken as words.
inline long onOwnClock(Call call, long clock, long deadline, timespec &moved) {
  return reinterpret_cast<long>(
      onOwnClock(call, static_cast<clockid_t>(clock), reinterpret_cast<const timespec *>(deadline), moved));
}

} // namespace hpdl::io
