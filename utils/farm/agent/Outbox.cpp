#include "agent/Outbox.h"

#include <bit>

namespace hpdl::farm {

Outbox::Outbox(Workspace &workspace, const Member &leader, std::function<void()> check,
               std::vector<int> wakers)
    : workspace_(workspace), run_(workspace, leader), check_(std::move(check)), wakers_(std::move(wakers)) {
  for (const Run::LeftOver &ticket : run_.findLeftOvers()) leftOvers_.emplace(ticket.key, ticket);
}

/// Each stands for one call only, since equal calls need not have equal results.
Int Outbox::takeLeftOver(const std::string &key) {
  for (auto found = leftOvers_.lower_bound(key); found != leftOvers_.end() && found->first == key;) {
    const Run::LeftOver ticket = found->second;
    found = leftOvers_.erase(found);
    if (!isAlive_.contains(ticket.leader))
      workspace_.persist([&] { isAlive_.emplace(ticket.leader, provesAlive(workspace_, ticket.leader)); });
    if (!isAlive_[ticket.leader]) return ticket.id;
  }
  return 0;
}

Int Outbox::put(ticket::Request request, bool isDue, bool mayReuse) {
  constexpr std::size_t mostCalls = 1000, mostBytes = 8 << 20;
  const Int leftOver = mayReuse ? takeLeftOver(request.key) : 0;
  if (unsent_.empty()) firstUnsent_ = Clock::now();
  stored_.insert(request.surroundingsKey);
  unsentBytes_ += request.arguments.size() + request.surroundings.size();
  progress_.add(1, request.function);
  unsent_.push_back({++last_, isDue, std::move(request), leftOver});
  if (leftOver != 0) takenOver_.insert(last_);
  if (isDue || unsent_.size() >= mostCalls || unsentBytes_ >= mostBytes || since(firstUnsent_) > 20ms)
    flush();
  return last_;
}

void Outbox::flush() {
  if (!unsent_.empty()) workspace_.persist([&] { run_.put(unsent_); });
  unsent_.clear();
  unsentBytes_ = 0;
}

void Outbox::withdraw(const std::vector<Int> &numbers) {
  if (numbers.empty()) return;
  flush();
  workspace_.persist([&] { run_.withdraw(numbers); });
  for (const Int number : numbers) answers_.erase(number);
  progress_.add(-std::ssize(numbers), "");
}

Run::Answer Outbox::await(Int number, bool isLast) {
  flush();
  try {
    for (Clock::time_point moved = Clock::now(), looked = moved; !answers_.contains(number); check_())
      workspace_.persist([&] {
        const std::string state = run_.stateOf(number);
        // While the database was away, no worker could claim the ticket.
        if (since(std::exchange(looked, Clock::now())) > 2s || state != "queued") moved = looked;
        // The program's own worker may be in a call that was foreseen wrongly, and that never ends.
        if (state == "gone" || (isLast && since(moved) > std::max<Milliseconds>(workspace_.lease(), 5s))) {
          answers_[number] = {.number = number, .state = state};
        } else if (state != "queued" && state != "running") {
          for (Run::Answer &answer : run_.answersFrom(number)) answers_[answer.number] = std::move(answer);
        } else {
          progress_.show([&] { return run_.countOutstanding(); });
          workspace_->await(wakers_, 500ms);
        }
      });
  } catch (...) {
    progress_.hide();
    throw;
  }
  progress_.hide();
  // A large one is fetched again, so that a loop's results are never all in memory.
  constexpr std::size_t mostKept = 1024;
  const bool isKept = !isLast && answers_.size() < mostKept && answers_[number].outcome.size() < 16 << 10;
  return isKept ? answers_[number] : std::move(answers_.extract(number).mapped());
}

void Outbox::noteOutdated(Int number) {
  // Where each call changes what the next one reads, all of this is wasted.
  constexpr unsigned most = 8;
  outdated_++;
  if (!std::has_single_bit(outdated_) || outdated_ > most) return;
  answers_.clear();
  workspace_.persist([&] { run_.repeatOutdated(number); });
}

void Outbox::endLoop() {
  outdated_ = 0;
  progress_.endLoop();
}

} // namespace hpdl::farm
