// The calls that a program has put out, as its agent knows them. Each is a ticket with a number.
#pragma once

#include "agent/Progress.h"
#include "workspace/Run.h"

#include <map>
#include <set>

namespace hpdl::farm {

class Outbox {
public:
  /// `check` is called now and then during a wait, and may throw. `wakers` are descriptors that end a wait.
  Outbox(Workspace &workspace, const Member &leader, std::function<void()> check, std::vector<int> wakers);

  /// Tickets reach the workspace in batches. With `mayReuse`, one of a killed run may stand for this one.
  Int put(ticket::Request request, bool isDue, bool mayReuse = true);
  bool hasUnsent() const { return !unsent_.empty(); }
  void flush();
  void withdraw(const std::vector<Int> &numbers);

  /// Waits until the ticket is over or gone. With `isLast`, it will not be asked for again, and the wait also
  /// ends if it stays queued for a whole lease.
  Run::Answer await(Int number, bool isLast);
  /// The ticket has read a file that has changed since. So may those after it.
  void noteOutdated(Int number);
  void endLoop();

  /// Whether a ticket of a killed run may stand for this one.
  bool mayBeLeftOver(Int number) const { return takenOver_.contains(number); }

  Run &run() { return run_; }
  /// Whether the workspace has these surroundings, or will get them with a ticket that has been put.
  bool hasStored(const std::string &surroundingsKey) const { return stored_.contains(surroundingsKey); }

private:
  Int takeLeftOver(const std::string &key);

  Workspace &workspace_;
  Run run_;
  const std::function<void()> check_;
  const std::vector<int> wakers_;
  Progress progress_;

  Int last_ = 0;
  std::vector<Run::Call> unsent_;
  std::size_t unsentBytes_ = 0;
  Clock::time_point firstUnsent_;
  std::set<std::string> stored_;
  std::map<Int, Run::Answer> answers_;

  std::multimap<std::string, Run::LeftOver> leftOvers_;
  std::set<Int> takenOver_;
  /// By the id of a run's agent.
  std::map<Int, bool> isAlive_;
  /// In this loop.
  unsigned outdated_ = 0;
};

} // namespace hpdl::farm
