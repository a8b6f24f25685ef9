#include "execute/ChunkQueue.h"

#include <utility>

namespace hpdl {

ChunkQueue::ChunkQueue(Communicator &comm)
    : comm_(comm), service_(comm, Channel::ChunkRequests, Channel::Chunks, [this](const Letter &request) {
        service_.reply(request.from, std::to_string(next_++));
      }) {}

void ChunkQueue::open(Int iterations, Int chunk) {
  iterations_ = iterations;
  chunk_ = chunk;
  taken_ = {};
  next_ = comm_.size();
  service_.open();
}

Run ChunkQueue::take() {
  Int number = comm_.rank();
  if (!taken_.empty() && comm_.isRoot()) {
    number = next_++;
  } else if (!taken_.empty()) {
    asking_ = true;
    number = std::stol(service_.ask({}));
    asking_ = false;
  }
  if (number >= ceilDiv(iterations_, chunk_)) return {};
  const Run run{number * chunk_, number * chunk_ + std::min(chunk_, iterations_ - number * chunk_)};
  taken_.append(run);
  return run;
}

std::vector<Region> ChunkQueue::close() {
  if (std::exchange(asking_, false)) service_.nextReply();
  // Until the service has closed, no rank may go on to ask for the next loop's chunks. None does, because it
  // first needs rank 0's list.
  comm_.barrier();
  service_.close();
  std::vector<Region> all;
  const std::vector<Run> mine = taken_.runs();
  for (const std::vector<std::byte> &list : comm_.allgather(std::as_bytes(std::span(mine)))) {
    std::vector<Run> runs(list.size() / sizeof(Run));
    std::ranges::copy(list, std::as_writable_bytes(std::span(runs)).begin());
    all.emplace_back(std::move(runs));
  }
  return all;
}

} // namespace hpdl
