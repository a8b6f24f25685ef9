// A program's part in a job of coupled programs: one calls, and the others serve.
#pragma once

#include <cstdint>
#include <string>

namespace hpdl::coupled {

/// 0 unless this program is served. Then it is the same for all ranks that run this executable.
std::uint64_t identity();

struct Features {
  bool usesMpi, keepsCheckpoints;
};
/// Collective over all programs, once MPI has started and has found a served one.
void start(Features features);

// The rest does nothing in a job of one program.

/// Collective, before rank 0 goes on alone. The arguments are those of hooks::continueAlone.
void continueAlone(const std::string &action, bool endsMpi);
/// Collective, at the end of the calling program, and before its profile is written.
void dismissServers();
/// Collective, at the end of a served program, and after its profile is made.
void leaveCaller();

} // namespace hpdl::coupled
