#include "coupled/Link.h"

#include "execute/Program.h"
#include "platform/Process.h"

#include <thread>

namespace hpdl::coupled {
namespace {

using namespace std::chrono_literals;

struct Sides {
  Side caller;
  std::vector<Side> served;
};

const Sides &sides() {
  static const Sides *const all = [] {
    auto *found = new Sides;
    std::map<std::uint64_t, std::size_t> positions;
    for (int rank = 0; const std::uint64_t identity : programsOfRanks) {
      if (identity != 0 && positions.try_emplace(identity, found->served.size()).second)
        found->served.emplace_back();
      (identity == 0 ? found->caller : found->served[positions[identity]]).push_back(rank++);
    }
    return found;
  }();
  return *all;
}

} // namespace

const Side &callerSide() { return sides().caller; }
const std::vector<Side> &servedSides() { return sides().served; }

void postToEach(const Side &side, int count, Channel channel, const std::string &letter, bool skipRoot) {
  const Communicator &comm = program().comm;
  for (int peer = comm.rank(); peer < count; peer += comm.size())
    if (peer > 0 || !skipRoot) bridge->post(side[peer], letter, channel);
}

bool hasLettersInTransit() {
  return std::ranges::count(std::array{bridge->inTransit(requests), bridge->inTransit(reports),
                                       bridge->inTransit(orders), bridge->inTransit(receipts)},
                            true) > 0;
}

void await(const std::function<bool()> &done) {
  if (done()) return;
  const auto start = std::chrono::steady_clock::now();
  const bool isTimed = observe::active() && platform::isFirstThread();
  const observe::Ticks first = isTimed ? observe::ticks() : 0;
  while (!done()) {
    const auto waited = std::chrono::steady_clock::now() - start;
    if (waited > 5ms)
      std::this_thread::sleep_for(50us);
    else if (waited > 20us)
      sched_yield();
  }
  if (isTimed) observe::tell(&observe::Observer::waited, observe::ticks() - first);
}

Letter awaitLetter(Channel channel) {
  std::optional<Letter> letter;
  await([&] { return (letter = bridge->collect(channel)).has_value(); });
  return std::move(*letter);
}

void failTogether(Place place, const std::string &message) {
  setContext(Context::Runtime);
  if (program().comm.isRoot()) fail(place, message);
  for (;;) std::this_thread::sleep_for(1s);
}

} // namespace hpdl::coupled
