#include "comm/Watch.h"

#include "comm/Mpi.h"
#include "comm/WorldSteps.h"
#include "loop/Names.h"

namespace hpdl::world {
namespace {

/// MPI libraries make the sender of anything longer wait for the receiver, so a herald adds no waiting.
constexpr Int longMessage = Int{64} << 10;

/// Operations are steps, which one thread takes at a time.
std::uint64_t serials = 0;

} // namespace

std::vector<observe::Flow> flowsOf(const Transfers &transfers, Int limit, observe::Name about) {
  std::vector<observe::Flow> flows;
  for (const auto *side : {&transfers.receives, &transfers.sends})
    for (const auto &[peer, parts] : *side) {
      flows.push_back({peer, side == &transfers.receives, 0, limit});
      observe::Flow &flow = flows.back();
      for (const Part &part : parts) {
        const Int bytes = part.region.bytes();
        flow.bytes += bytes;
        if (!flow.incoming) continue;
        const observe::Name name = about.text != nullptr ? about : nameAt(part.start);
        if (name.text == nullptr) continue;
        const auto known =
            std::ranges::find(flow.cargo, name.text, [](auto &cargo) { return cargo.array.text; });
        if (known == flow.cargo.end())
          flow.cargo.push_back({name, bytes});
        else
          known->bytes += bytes;
      }
    }
  return flows;
}

void Watch::announce() {
  const auto flows = traffic_.flows;
  traffic_.tag = tag();
  traffic_.serial = serials;
  for (const observe::Flow &flow : flows) serials += flow.messages();
  observe::tell(&observe::Observer::posted, traffic_);
  for (const observe::Flow &flow : flows) {
    if (flow.bytes <= longMessage) continue;
    heralds_.resize(heralds_.size() + 2);
    const auto lock = lockMpi();
    MPI_Irecv(nullptr, 0, MPI_BYTE, flow.peer, traffic_.tag, heraldCommunicator(), &heralds_.end()[-2]);
    MPI_Isend(nullptr, 0, MPI_BYTE, flow.peer, traffic_.tag, heraldCommunicator(), &heralds_.end()[-1]);
  }
}

void Watch::awaitHeralds() {
  waitAll(std::span(heralds_));
  heralds_.clear();
  observe::tell(&observe::Observer::met);
}

} // namespace hpdl::world
