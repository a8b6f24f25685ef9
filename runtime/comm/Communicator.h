// One rank's link to the others. A back end carries single messages; all the rest is built on those, here.
#pragma once

#include "base/Context.h"
#include "base/Failure.h"
#include "comm/Message.h"
#include "comm/StepHistory.h"

#include <array>
#include <chrono>
#include <cstring>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>

namespace hpdl {

/// Until its back end has joined a job it is the only rank, and all but mail works.
class Communicator {
public:
  Communicator() = default;
  virtual ~Communicator() = default;
  Communicator(const Communicator &) = delete;
  Communicator &operator=(const Communicator &) = delete;

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool isRoot() const { return rank_ == 0; }

  /// Every rank announces each construct or collective operation, whether or not it sends anything in it.
  /// Later messages carry a hash of all the steps so far, `digest` included, so that ranks that disagree
  /// never take each other's data: they wait, compare notes, and end the job with the lines that they
  /// reached. A place with line 0 is a description, such as "a call of fopen". Every few thousand steps, one
  /// is a barrier.
  void step(Place place, std::uint64_t digest = 0);
  std::int64_t stepCount() const { return steps_.count(); }
  /// Runs before the next step or collective, for one that this rank has put off; null for none.
  void setPendingStep(void (*take)()) { pendingStep_ = take; }
  /// The tag of the current step.
  int tag() const { return static_cast<int>(steps_.hash() & tagMask_); }

  // Collectives.cpp

  void broadcast(std::span<std::byte> bytes, int root);
  /// Rank 0's text, of any length.
  std::string fromRoot(std::string text);
  /// `all` receives size() pieces, in rank order. Each rank's piece has the same length.
  void allgather(std::span<const std::byte> mine, std::span<std::byte> all);
  /// Every rank's piece, of any length, in rank order.
  std::vector<std::vector<std::byte>> allgather(std::span<const std::byte> mine);
  /// Every rank's value, in rank order.
  template <class T> std::vector<T> fromAll(const T &mine) {
    std::vector<T> all(size_);
    allgather(std::as_bytes(std::span(&mine, 1)), std::as_writable_bytes(std::span(all)));
    return all;
  }
  /// Folds `higher`, which stands for the ranks just above those that `lower` stands for, into `lower`.
  using Fold = std::function<void(std::span<std::byte> lower, std::span<const std::byte> higher)>;
  /// Every rank gets the same bits: all ranks' pieces, which have one length, folded in a tree that keeps
  /// their order. Unlike an allgather, it costs each rank only log P pieces. Returns the bytes received.
  std::int64_t allreduce(std::span<std::byte> piece, const Fold &fold);
  template <class T, class Operation> T reduce(T value, Operation operation) {
    allreduce(std::as_writable_bytes(std::span(&value, 1)), [&](auto lower, auto higher) {
      T a = value, b = value;
      std::memcpy(static_cast<void *>(&a), lower.data(), sizeof a);
      std::memcpy(static_cast<void *>(&b), higher.data(), sizeof b);
      a = operation(a, b);
      std::memcpy(lower.data(), &a, sizeof a);
    });
    return value;
  }
  template <class T> T largest(const T &mine) {
    return reduce(mine, [](const T &a, const T &b) { return a < b ? b : a; });
  }
  /// Replaces each number by the sum of those that the lower ranks give. Returns the bytes received.
  std::int64_t sumBelow(std::span<std::uint64_t> numbers);
  template <class T> bool allHave(const T &mine) {
    struct Vote {
      T value;
      std::int64_t same;
    };
    const auto both = [](Vote a, Vote b) { return Vote{a.value, a.same && b.same && a.value == b.value}; };
    return reduce(Vote{mine, 1}, both).same != 0;
  }
  /// The root gets every rank's piece, in rank order; the others get nothing.
  std::vector<std::vector<std::byte>> gather(std::span<const std::byte> mine, int root);
  /// A barrier that returns the bitwise or of every rank's flags.
  std::uint64_t unite(std::uint64_t flags);
  void barrier() { unite(0); }

  // Mail.cpp: messages that the receiver does not know to expect. Nothing here waits.

  /// `bytes` is under 2 GiB. Letters from one rank to another on one channel arrive in order.
  void post(int to, std::string bytes, Channel channel);
  /// Also moves this rank's own letters along.
  std::optional<Letter> collect(Channel channel);
  /// Whether a letter from or to this rank has set out, and has yet to arrive or be collected. It also moves
  /// letters along.
  bool inTransit(Channel channel);

  // Single messages.

  /// Starts a message of the current step.
  Request start(Lane lane, const Message &message);
  /// For a message whose bytes are scattered. It serves any number of times.
  virtual std::unique_ptr<Datatype> describe(std::span<const Strip> strips) = 0;
  /// Ranks that have taken different paths end the job here, instead of hanging.
  void waitAll(std::span<Request> requests);
  /// Waits in the same way. `done` is not called again once it has returned true.
  void waitUntil(const std::function<bool()> &done);
  /// Work that must go on while this rank waits for others; null for none. It is called in all but short
  /// waits.
  void setIdleTask(void (*task)()) { idleTask_ = task; }

  /// Ends every rank at once, with no exit handlers.
  [[noreturn]] virtual void abort(int status) = 0;

protected:
  /// After this long a wait is no longer an ordinary one: ranks compare their paths, and may sleep.
  static constexpr std::chrono::milliseconds longWait{250};

  struct Arrival {
    int from;
    std::int64_t size;
  };

  /// Tags run from 0 to `largestTag`.
  void join(int rank, int size, int largestTag);
  /// Collective. Leaves no note in flight.
  void leave();
  /// On rank 0, after `leave`.
  void becomeOnlyRank() { size_ = 1; }
  /// Held around each call of the three functions below, because a Service has a thread of its own. Never
  /// held while waiting.
  std::unique_lock<std::recursive_mutex> lock() { return std::unique_lock(mutex_); }

  /// Messages between two ranks with one lane and tag are matched in the order in which they were started.
  virtual std::uintptr_t startMessage(Lane lane, int tag, const Message &message) = 0;
  /// Once this returns true, the handle is spent.
  virtual bool isComplete(std::uintptr_t handle) = 0;
  /// The next message for which no receive has been started.
  virtual std::optional<Arrival> probe(Lane lane, int tag) = 0;
  /// Between two polls of a wait that has lasted this long.
  virtual void pause(std::chrono::nanoseconds waited) = 0;

private:
  struct Delivery {
    Letter letter;
    Request request = {};
  };
  struct Mailbox {
    std::list<Delivery> outgoing, incoming;
  };

  bool test(Request &request);
  void poll(const std::function<bool()> &done);
  void sendAndReceive(std::span<const std::byte> out, int to, std::span<std::byte> in, int from);
  /// The rank `distance` places further round the ring.
  int ahead(int distance) const { return (rank_ + distance + size_) % size_; }
  void tellNeighbours(const std::string &note);
  void readNotes();
  void compareSteps();

  int rank_ = 0, size_ = 1;
  std::uint64_t tagMask_ = 0;
  std::recursive_mutex mutex_;
  void (*idleTask_)() = nullptr, (*pendingStep_)() = nullptr;
  std::array<Mailbox, static_cast<std::size_t>(Channel::Count)> mailboxes_;

  StepHistory steps_;
  /// The latest note of each neighbour on the ring, and how many of them have said that no more will come.
  std::array<Letter, 2> notes_;
  int neighboursLeft_ = 0;
  std::int64_t lastTold_ = 0;
  bool comparing_ = false;
};

} // namespace hpdl
