#include "comm/ObservedTraffic.h"

namespace hpdl {
namespace {

/// MPI libraries make the sender of anything longer wait for the receiver, so one more message adds no
/// waiting.
constexpr std::int64_t longMessage = std::int64_t{64} << 10;

/// Operations are steps, which one thread takes at a time.
std::uint64_t serials = 0;

} // namespace

void ObservedTraffic::announce() {
  traffic_.tag = comm_.tag();
  traffic_.serial = serials;
  for (const observe::Flow &flow : traffic_.flows) serials += flow.messages();
  observe::tell(&observe::Observer::posted, traffic_);
  for (const observe::Flow &flow : traffic_.flows) {
    if (flow.bytes <= longMessage) continue;
    readiness_.push_back(comm_.start(Lane::Readiness, Message::from(flow.peer, {})));
    readiness_.push_back(comm_.start(Lane::Readiness, Message::to(flow.peer, {})));
  }
}

void ObservedTraffic::awaitReadiness() {
  comm_.waitAll(readiness_);
  readiness_.clear();
  observe::tell(&observe::Observer::met);
}

} // namespace hpdl
