// What the allocator and FFTW's planners must do for the checker.
#pragma once

namespace hpdl::check {

enum class Mode {
  /// The program was built without --hpdl-check, or this is not its first thread.
  Off,
  /// Blocks and plans are recorded, even without a launcher.
  Between,
  /// In a construct that is being checked. What it allocates is its own, and is not recorded.
  Inside
};

[[gnu::tls_model("initial-exec")]] inline thread_local constinit Mode mode = Mode::Off;

} // namespace hpdl::check
