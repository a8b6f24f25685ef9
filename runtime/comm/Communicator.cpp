// Waiting, and finding out that a wait will never end.
//
// A rank that waits for long tells its two neighbours on a ring what its last steps were. No timeout decides
// anything: only two different hashes for one step number end the job. If all ranks are stuck, one disagrees
// with the hindmost about that rank's step, and so two neighbours disagree about a step that both have taken.
#include "comm/Communicator.h"

#include "base/Observer.h"
#include "comm/Bridge.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace hpdl {

using namespace std::chrono_literals;

void Communicator::join(int rank, int size, int largestTag) {
  rank_ = rank;
  size_ = size;
  tagMask_ = std::bit_floor(static_cast<std::uint64_t>(largestTag) + 1) - 1;
  comparing_ = size > 1 && largestTag > 0;
}

void Communicator::leave() {
  if (!std::exchange(comparing_, false)) return;
  tellNeighbours({});
  poll([this] {
    readNotes();
    return neighboursLeft_ == 2 && !inTransit(Channel::Steps);
  });
  while (collect(Channel::Journal) || collect(Channel::Signals)) continue;
}

void Communicator::step(Place place, std::uint64_t digest) {
  if (!comparing_) return;
  if (pendingStep_ != nullptr) pendingStep_();
  steps_.add(place, digest);
  // This keeps every rank within the others' history, and bounds the messages that queue up for a slow one.
  if (steps_.count() % (StepHistory::length / 4) == 0) barrier();
}

void Communicator::tellNeighbours(const std::string &note) {
  for (const int side : {-1, 1}) post(ahead(side), note, Channel::Steps);
}

void Communicator::readNotes() {
  while (std::optional<Letter> note = collect(Channel::Steps)) {
    if (note->bytes.empty()) ++neighboursLeft_;
    notes_[note->from == ahead(1) ? 1 : 0] = std::move(*note);
  }
}

void Communicator::compareSteps() {
  const auto held = lock();
  if (std::exchange(lastTold_, steps_.count()) != steps_.count()) tellNeighbours(steps_.note());
  readNotes();
  for (const Letter &note : notes_) steps_.compare(rank_, note.from, note.bytes);
}

Request Communicator::start(Lane lane, const Message &message) {
  HPDL_ASSERT(message.peer >= 0 && message.peer < size_ && message.size <= largestMessage);
  const auto held = lock();
  return {startMessage(lane, tag(), message), true};
}

bool Communicator::test(Request &request) {
  request.pending = request.pending && !isComplete(request.handle);
  return !request.pending;
}

void Communicator::poll(const std::function<bool()> &done) {
  const auto spin = [&] {
    for (int tries = 0; tries < 64; tries++)
      if (const auto held = lock(); done()) return true;
    return false;
  };
  if (spin()) return;
  const auto start = std::chrono::steady_clock::now();
  while (!spin()) {
    const auto waited = std::chrono::steady_clock::now() - start;
    if (idleTask_ != nullptr && waited > 100us) idleTask_();
    if (comparing_ && waited >= longWait) compareSteps();
    pause(waited);
  }
}

void Communicator::waitAll(std::span<Request> requests) {
  if (requests.empty()) return;
  waitUntil([this, &requests] {
    while (!requests.empty() && test(requests[0])) requests = requests.subspan(1);
    return requests.empty();
  });
}

void Communicator::waitUntil(const std::function<bool()> &done) {
  const ContextScope scope(Context::Runtime);
  if (!observe::active() || this == bridge) return poll(done);
  // The poll that succeeds is the one that copies the data.
  observe::Ticks first = 0, last = 0;
  poll([&] {
    last = observe::ticks();
    if (first == 0) first = last;
    return done();
  });
  if (last != first) observe::tell(&observe::Observer::waited, last - first);
}

} // namespace hpdl
