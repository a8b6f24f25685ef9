#include "worker/Worker.h"

#include <algorithm>

namespace hpdl::farm {
namespace {

/// Short tickets are claimed and delivered in batches of about this length, since a commit costs more than
/// they do. After twice as long, the rest of a batch goes back to the queue.
constexpr Milliseconds batchTime = 20ms;
constexpr Int mostInBatch = 256, mostBytesInBatch = 1 << 20;

} // namespace

Worker::Worker(const Address &address, Member member, Words command, int interruption)
    : workspace_(address), member_(std::move(member)), command_(std::move(command)),
      interruption_(interruption) {
  workspace_.listen(Bell::Work);
  workspace_.isPatient = [this, isSaid = false](Milliseconds waited, const std::string &reason) mutable {
    const bool isLong = waited > 1s;
    if (std::exchange(isSaid, isLong) != isLong && isLong) report("waiting for the database: " + reason);
    return !isLong || !isInterrupted();
  };
}

/// A program's own worker shares its standard error.
void Worker::report(const std::string &message) const {
  if (member_.run.empty()) say(member_.name + ": " + message);
}

void Worker::startRunner() {
  std::map<std::string, std::string> environment;
  // These are meant for the run of `main`.
  if (!member_.run.empty()) environment = {{"HPDL_PROFILE", ""}, {"HPDL_TRACE", ""}};
  environment["HPDL_CHECKPOINT"] = "";
  runner_.emplace(command_, environment, [&](int fd) -> std::optional<bool> {
    if (member_.id != 0) beatIfDue();
    const int ready = awaitAny({interruption_, fd}, 20ms);
    return ready == interruption_ ? std::nullopt : std::optional(ready == fd);
  });
  const ticket::Greeting &greeting = runner_->greeting();
  if (!member_.run.empty() && greeting.build != member_.build) {
    runner_.reset();
    throw Failure("the program's libraries have changed while it runs");
  }
  member_.build = greeting.build;
  member_.ranks = greeting.ranks;
  member_.functions = greeting.functions;
  std::ranges::sort(member_.functions);
  member_.functions.erase(std::ranges::unique(member_.functions).begin(), member_.functions.end());
  if (member_.id != 0) workspace_.persist([&] { describe(workspace_.database(), member_); });
}

void Worker::start() {
  startRunner();
  if (member_.id == 0) workspace_.persist([&] { join(workspace_, member_); });
  // If a claim or a result is lost, the ticket is only run again.
  workspace_.persist([&] { workspace_.relax(); });
}

/// The program may be missing for a while, as when it is being built again.
bool Worker::hasRunner() {
  if (runner_ && awaitAny({runner_->fd()}, 0ms) < 0) return true;
  runner_.reset();
  try {
    startRunner();
    return true;
  } catch (const Failure &failure) {
    if (!member_.run.empty()) throw;
    if (!isInterrupted()) report(failure.what());
    awaitAny({interruption_}, workspace_.beat());
    return false;
  }
}

/// Also makes what the worker thinks it holds agree with the workspace: a ticket may have been cancelled or
/// given to another, and a claim may have succeeded though its answer was lost.
void Worker::beat() {
  workspace_.persist([&] {
    Database &database = workspace_.database();
    beaten_ = Clock::now();
    showLife(database, member_.id);
    isDismissed_ = isDismissed(database, member_.id);
    std::vector<Lease> strays = leasesOf(database, member_.id);
    if (current_ && std::erase(strays, *current_) == 0) current_.reset();
    std::erase_if(hand_, [&](const Claimed &ticket) { return std::erase(strays, ticket.lease) == 0; });
    for (const Finished &finished : finished_) std::erase(strays, finished.ticket.lease);
    giveBack(database, strays);
    expelTheLost(workspace_);
    if (tidied_ != Clock::time_point() && since(tidied_) < 1h) return;
    forgetTheOld(database);
    tidied_ = Clock::now();
  });
}

void Worker::beatIfDue() {
  if (since(beaten_) >= workspace_.beat()) beat();
}

/// Waits for at most a beat if there are none.
void Worker::fetchTickets() {
  workspace_.persist([&] {
    Database &database = workspace_.database();
    isDismissed_ = member_.run.empty() && isDismissed(database, member_.id);
    if (isDismissed_) return;
    for (Claimed &ticket : claim(database, member_, batch_)) hand_.push_back(std::move(ticket));
    if (!hand_.empty()) return;
    batch_ = 1;
    database.await({interruption_, runner_->fd()}, workspace_.beat() - since(beaten_) + 1ms);
  });
}

void Worker::settle() {
  std::vector<Lease> rest;
  for (const Claimed &ticket : std::exchange(hand_, {})) rest.push_back(ticket.lease);
  workspace_.persist([&] { deliver(workspace_.database(), finished_); });
  finished_.clear();
  workspace_.persist([&] { giveBack(workspace_.database(), rest); });
}

void Worker::run(Claimed ticket, bool isDirect) {
  const auto refuse = [&](const std::string &problem) {
    finished_.push_back(
        {ticket, {{.kind = ticket::Outcome::HandedBack, .problem = problem}}, Clock::now(), Clock::now()});
  };
  if (!ticket.begun.empty() && !isDirect) return refuse(ticket.begun);
  ticket::Job job{ticket.function, ticket.arguments, "", isDirect};
  if (!runner_->has(ticket.surroundingsKey)) {
    workspace_.persist([&] { job.surroundings = surroundingsOf(workspace_.database(), ticket); });
    if (job.surroundings.empty()) return refuse("its program has gone");
  }
  const Clock::time_point started = Clock::now();
  current_ = ticket.lease;
  runner_->start(job, ticket.surroundingsKey);
  for (int ready = -1; ready != runner_->fd();) {
    const bool holdsOthers = !hand_.empty() || !finished_.empty();
    ready = awaitAny({interruption_, runner_->fd()}, holdsOthers ? 2 * batchTime - since(claimed_)
                                                                 : workspace_.beat() - since(beaten_) + 1ms);
    if (ready < 0) settle();
    if (ready < 0) beatIfDue();
    if (ready == interruption_ || !current_) return runner_.reset();
  }
  ticket::Report report = runner_->report();
  if (report.isLast) runner_.reset();
  // It has no program to go back to. So it starts anew, and that is the last time.
  if (report.outcome.kind == ticket::Outcome::Unrecordable && ticket.run.empty() && !isDirect) {
    ticket.begun = report.outcome.problem + ", and its worker was lost after it had begun";
    bool isHeld = false;
    if (hasRunner())
      workspace_.persist([&] { isHeld = noteBeginning(workspace_.database(), ticket.lease, ticket.begun); });
    if (isHeld) run(std::move(ticket), true);
    return;
  }
  // A scheduler sends its signal to the runner too.
  if (report.outcome.kind == ticket::Outcome::Crashed) {
    if (awaitAny({interruption_}, 50ms) >= 0) return;
    this->report("the call of ticket " + std::to_string(ticket.lease.ticket) + ' ' + report.outcome.problem);
  }
  ticket.arguments = std::string();
  finished_.push_back({std::move(ticket), std::move(report), started, Clock::now()});
}

void Worker::workOnHand() {
  claimed_ = Clock::now();
  Int count = 0, bytes = 1;
  while (!hand_.empty() && runner_ && (count == 0 || since(claimed_) < 2 * batchTime)) {
    Claimed ticket = std::move(hand_.front());
    hand_.pop_front();
    count++;
    bytes += std::ssize(ticket.arguments);
    run(std::move(ticket));
    current_.reset();
  }
  if (count == 0) return;
  const Int fitting =
      std::min(count * batchTime / (Clock::now() - claimed_), count * mostBytesInBatch / bytes);
  batch_ = std::clamp(fitting, Int{1}, std::min(4 * count, mostInBatch));
  settle();
}

void Worker::leave() {
  workspace_.isPatient = [](Milliseconds waited, const std::string &) { return waited < 1s; };
  workspace_.persist([&] { farm::leave(workspace_.database(), member_.id); });
  if (runner_) runner_->dismiss();
}

void Worker::serve() {
  try {
    while (!isDismissed_ && !isInterrupted()) {
      beatIfDue();
      if (!hasRunner()) continue;
      fetchTickets();
      workOnHand();
    }
    leave();
  } catch (const OutOfReach &) {
    report("leaving without a word to the database");
  }
}

} // namespace hpdl::farm
