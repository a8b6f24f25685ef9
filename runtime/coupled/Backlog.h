// The caller's requests that have not ended, in their serial order. A thread of its own, the courier, sends
// what they still need, and on rank 0 prints their output, while the program goes on.
#pragma once

#include "coupled/Snapshot.h"
#include "io/Detour.h"
#include "io/Relay.h"

#include <condition_variable>
#include <deque>

namespace hpdl::coupled {

/// Call these in Context::Runtime.
class Backlog final : public io::Relay, public io::Detour {
public:
  struct Item {
    Int number = 0;
    int server = 0;
    bool isAwaited = true;
    /// It may use files, so it must not start before the earlier items of other programs have ended.
    bool acts = false;
    Bulk bulk = {};
    std::string homes = {};
    /// The rest is for rank 0.
    std::string request = {};
    /// What the program's streams hold, and would write if the call were to exit.
    std::vector<Output> unflushed = {};
  };

  /// Returns when the item no longer needs the program's memory.
  void add(Item item);
  /// Waits until all items have ended. On rank 0, returns the reply to the last.
  std::string finish();

  void awaitTurn(Act act) override;
  bool takeOutput(int fd, std::string_view text) override;
  void leaving(io::Ending ending) override;
  void route(io::Call call, const io::PathUse &use) override;
  const io::Identity *identityFor(io::Call /*call*/) override { return nullptr; }

private:
  struct Entry : Item {
    explicit Entry(Item item) : Item(std::move(item)) {}

    /// Until it has, `bulk` lies in the program's memory, from which only the thread that made the call
    /// sends. It changes under both mutexes.
    bool hasCopy = false;
    std::optional<Snapshot> snapshot;
    /// The memory that it holds.
    Int weight = 0;
    /// What the program has printed since.
    std::vector<Output> later;
  };

  void sendOrCopy(Entry &entry);
  /// Does what can be done without waiting for a served program, unless another thread is at it.
  void advance();
  void collectLetters();
  void sendAhead();
  void retire();
  [[noreturn]] void endAsServerHas(const Entry &entry, const Report &report);
  void runCourier();
  template <class Test> void awaitThat(Test holds);

  /// For all that follows it. The bridge is never used under `entriesMutex_`, which is taken under the
  /// communicator's lock.
  std::mutex workMutex_;
  std::map<Int, Order> orders_;
  std::map<Int, Report> reports_;
  std::string reply_;

  std::mutex entriesMutex_;
  std::condition_variable hasEntries_;
  /// Entries come and go only under both mutexes.
  std::deque<Entry> entries_;
  Int weight_ = 0, laterBytes_ = 0;
  std::atomic<bool> isEmpty_ = true;
  bool hasCourier_ = false;
};

} // namespace hpdl::coupled
