// How the driver gives up. Both unwind to main, which removes the temporary files on the way.
#pragma once

#include <stdexcept>

namespace hpdlc {

/// An error of the driver's own, to be printed.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A child process failed and has said why, or a signal arrived.
struct Stop {
  int status;
};

} // namespace hpdlc
