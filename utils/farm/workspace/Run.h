// The tickets of one run of a program. The run numbers them itself, so that it can put one out again when it
// cannot know whether the database has taken it.
#pragma once

#include "ticket/Records.h"
#include "workspace/Members.h"

namespace hpdl::farm {

class Run {
public:
  struct Call {
    Int number = 0;
    bool isDue = false;
    ticket::Request request;
    /// A ticket that an earlier run has left for this call, or 0.
    Int leftOver = 0;
  };
  /// One that is over.
  struct Answer {
    Int number = 0, id = 0;
    std::string state, problem, outcome, inputs;
  };
  /// A ticket of a run of this build that has not finished, and may have been killed.
  struct LeftOver {
    Int id = 0, leader = 0;
    std::string key;
  };

  Run(Workspace &workspace, const Member &leader) : workspace_(workspace), leader_(leader) {}

  /// In the order of their calls.
  std::vector<LeftOver> findLeftOvers();
  /// Each is a new ticket, unless its left-over still holds. A request has its surroundings unless an
  /// earlier one had them.
  void put(const std::vector<Call> &calls);
  void withdraw(const std::vector<Int> &numbers);

  /// "gone" if another run has taken it over.
  std::string stateOf(Int number);
  /// That ticket if it is over, and some small ones after it that are done.
  std::vector<Answer> answersFrom(Int number);
  /// Those that are done, but read a file that has changed since, go back to the queue.
  void repeatOutdated(Int after);
  /// How many are not over, and how many workers have one.
  std::pair<Int, Int> countOutstanding();

  /// The program has been killed. What is running or done stays for its next run.
  void abandon();
  /// Only what `status` and `log` show stays.
  void finish();

private:
  bool takeOver(Database &database, const Call &call);

  Workspace &workspace_;
  const Member leader_;
};

} // namespace hpdl::farm
