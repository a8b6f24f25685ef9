#include "profile/otf2/Clocks.h"

#include <limits>
#include <mpi.h>

namespace hpdl::observe {
namespace {

constexpr int rounds = 8;

struct Reading {
  Time time, lead;
};

Time leadThrough(const TraceHost &host, MPI_Comm communicator) {
  Time shortest = std::numeric_limits<Time>::max(), lead = 0;
  for (int round = 0; round < rounds; ++round) {
    Reading parent{};
    const Time asked = host.now();
    MPI_Sendrecv(nullptr, 0, MPI_BYTE, host.node.parent, 0, &parent, sizeof parent, MPI_BYTE,
                 host.node.parent, 0, communicator, MPI_STATUS_IGNORE);
    const Time answered = host.now();
    if (answered - asked >= shortest) continue;
    shortest = answered - asked;
    // Ranks on one node share a clock, which an estimate would only blur.
    const bool agrees = asked <= parent.time && parent.time <= answered;
    lead = parent.lead + (agrees ? 0 : parent.time - (asked + shortest / 2));
  }
  return lead;
}

} // namespace

ClockOffset measureClock(const TraceHost &host) {
  if (host.size == 1) return {host.now(), 0};
  MPI_Comm communicator = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &communicator);
  const Time lead = host.rank == 0 ? 0 : leadThrough(host, communicator);
  const ClockOffset offset{host.now(), lead};
  for (auto child = host.node.children.rbegin(); child != host.node.children.rend(); ++child)
    for (int round = 0; round < rounds; ++round) {
      MPI_Recv(nullptr, 0, MPI_BYTE, *child, 0, communicator, MPI_STATUS_IGNORE);
      const Reading mine{host.now(), lead};
      MPI_Send(&mine, sizeof mine, MPI_BYTE, *child, 0, communicator);
    }
  MPI_Comm_free(&communicator);
  return offset;
}

} // namespace hpdl::observe
