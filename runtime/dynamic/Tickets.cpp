#include "dynamic/Tickets.h"

#include "comm/Service.h"
#include "loop/World.h"

#include <atomic>

namespace hpdl {
namespace {

/// On rank 0: the number of the first chunk that nobody has.
std::atomic<Int> nextChunk;

Service &office() {
  static auto *const service =
      new Service(world(), Channel::ChunkRequests, Channel::Chunks,
                  [](const Letter &request) { office().reply(request.from, std::to_string(nextChunk++)); });
  return *service;
}

} // namespace

Tickets::Tickets(Int iterations, Int chunk) : iterations_(iterations), chunk_(chunk) {
  nextChunk = world().size();
  office().open();
}

Run Tickets::take() {
  Int number = world().rank();
  if (!taken_.empty() && world().rank() == 0) {
    number = nextChunk++;
  } else if (!taken_.empty()) {
    asking_ = true;
    number = std::stol(office().ask({}));
    asking_ = false;
  }
  if (number >= ceilDiv(iterations_, chunk_)) return {};
  const Run run{number * chunk_, number * chunk_ + std::min(chunk_, iterations_ - number * chunk_)};
  taken_.append(run);
  return run;
}

std::vector<Region> Tickets::finish() {
  if (asking_) office().nextReply();
  // Until the office has closed, no rank may go on to ask for the next loop's tickets. None does, because it
  // first needs rank 0's list.
  world().barrier();
  office().close();
  std::vector<Region> all;
  for (const std::vector<std::byte> &list : world().allgather(std::as_bytes(std::span(taken_.runs())))) {
    std::vector<Run> runs(list.size() / sizeof(Run));
    std::ranges::copy(list, std::as_writable_bytes(std::span(runs)).begin());
    all.emplace_back(std::move(runs));
  }
  return all;
}

} // namespace hpdl
