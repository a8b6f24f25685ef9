#include "comm/InProcess.h"

#include <algorithm>
#include <climits>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <latch>
#include <thread>
#include <unistd.h>
#include <utility>

namespace hpdl {
namespace {

struct Strips final : Datatype {
  std::vector<Strip> list;
};

void forEachRun(const Message &message, const auto &visit) {
  if (message.datatype == nullptr) return visit(static_cast<char *>(message.start), message.size);
  for (const auto &[start, length, stride, count] : static_cast<const Strips *>(message.datatype)->list)
    for (std::int64_t k = 0; k < count; ++k) visit(reinterpret_cast<char *>(start + k * stride), length);
}

class ThreadRank final : public Communicator {
public:
  ThreadRank(std::deque<ThreadRank> &job, int rank, int size) : job_(job) { join(rank, size, INT_MAX); }

  SentTotals run(const std::function<void(Communicator &)> &program) {
    program(*this);
    const SentTotals sent = sent_;
    step({"the end of the program"});
    barrier();
    leave();
    return sent;
  }

  std::unique_ptr<Datatype> describe(std::span<const Strip> strips) override {
    auto datatype = std::make_unique<Strips>();
    datatype->list.assign(strips.begin(), strips.end());
    return datatype;
  }

  [[noreturn]] void abort(int status) override { _exit(status); }

  SentTotals sent() const { return sent_; }

private:
  /// A message on its way to this rank. Whichever end comes first makes it, and the other completes it.
  struct Envelope {
    Lane lane;
    int tag, from;
    std::optional<std::string> sent = {};
    std::optional<Message> wanted = {};
  };

  Envelope &match(Lane lane, int tag, int from, bool receiving) {
    const auto found = std::ranges::find_if(inbox_, [&](const Envelope &one) {
      return one.lane == lane && one.tag == tag && one.from == from && (receiving ? !one.wanted : !one.sent);
    });
    return found != inbox_.end() ? *found : inbox_.emplace_back(lane, tag, from);
  }

  std::uintptr_t startMessage(Lane lane, int tag, const Message &message) override {
    if (message.incoming) {
      const std::scoped_lock held(inboxMutex_);
      Envelope &envelope = match(lane, tag, message.peer, true);
      envelope.wanted = message;
      return reinterpret_cast<std::uintptr_t>(&envelope);
    }
    std::string bytes;
    forEachRun(message, [&](const char *start, std::int64_t size) { bytes.append(start, size); });
    if (lane != Lane::Mail || tag != static_cast<int>(Channel::Steps))
      sent_ = {sent_.messages + 1, sent_.bytes + message.size};
    ThreadRank &peer = job_[message.peer];
    const std::scoped_lock held(peer.inboxMutex_);
    peer.match(lane, tag, rank(), false).sent = std::move(bytes);
    peer.hasNews_ = true;
    peer.news_.notify_all();
    return 0;
  }

  bool isComplete(std::uintptr_t handle) override {
    if (handle == 0) return true;
    const std::scoped_lock held(inboxMutex_);
    const auto *envelope = reinterpret_cast<const Envelope *>(handle);
    if (!envelope->sent) return false;
    HPDL_ASSERT(std::ssize(*envelope->sent) == envelope->wanted->size);
    std::int64_t used = 0;
    forEachRun(*envelope->wanted,
               [&](char *start, std::int64_t size) { used += envelope->sent->copy(start, size, used); });
    inbox_.erase(std::ranges::find(inbox_, envelope, [](const Envelope &one) { return &one; }));
    return true;
  }

  std::optional<Arrival> probe(Lane lane, int tag) override {
    const std::scoped_lock held(inboxMutex_);
    for (const Envelope &one : inbox_)
      if (one.lane == lane && one.tag == tag && !one.wanted) return Arrival{one.from, std::ssize(*one.sent)};
    return std::nullopt;
  }

  void pause(std::chrono::nanoseconds /*waited*/) override {
    std::unique_lock held(inboxMutex_);
    // A rank wakes with no news only to compare steps. If thousands did that often, the rest would never run.
    news_.wait_for(held, longWait * (1 + size() / 32), [this] { return std::exchange(hasNews_, false); });
  }

  std::deque<ThreadRank> &job_;
  SentTotals sent_;
  std::mutex inboxMutex_;
  std::condition_variable news_;
  bool hasNews_ = false;
  std::list<Envelope> inbox_;
};

} // namespace

std::vector<SentTotals> runInProcess(int ranks, const std::function<void(Communicator &)> &program) {
  std::deque<ThreadRank> job;
  for (int rank = 0; rank < ranks; ++rank) job.emplace_back(job, rank, ranks);
  std::vector<SentTotals> totals(ranks);
  // Thousands of waiting ranks would slow the making of the rest.
  std::latch made(1);
  std::vector<std::jthread> threads;
  threads.reserve(ranks);
  for (int rank = 0; rank < ranks; ++rank)
    threads.emplace_back([&, rank] {
      made.wait();
      totals[rank] = job[rank].run(program);
    });
  made.count_down();
  threads.clear();
  return totals;
}

SentTotals sentSoFar(const Communicator &comm) { return static_cast<const ThreadRank &>(comm).sent(); }

} // namespace hpdl
