#include "comm/Service.h"

#include <algorithm>
#include <chrono>
#include <csignal>
#include <thread>
#include <utility>

namespace hpdl {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// A nap is a small share of the time between requests. So a rank loses only that share of its time to
/// waiting, and rank 0, which shares its core with this thread, is interrupted only a few times for each.
Clock::duration napFor(Clock::duration gap) { return std::clamp<Clock::duration>(gap / 16, 50us, 1ms); }

/// The program's signals must go to the program's threads.
template <class Work> std::thread startThread(Work work) {
  sigset_t blocked, before;
  sigfillset(&blocked);
  for (int crash : {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&blocked, crash);
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  std::thread thread(work);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return thread;
}

} // namespace

Service::~Service() {
  std::unique_lock lock(mutex_);
  ending_ = true;
  changed_.notify_all();
  lock.unlock();
  if (thread_.joinable()) thread_.join();
}

void Service::open() {
  if (!comm_.isRoot()) return;
  const std::scoped_lock lock(mutex_);
  open_ = nudged_ = true;
  if (!thread_.joinable()) thread_ = startThread([this] { serve(); });
  changed_.notify_all();
}

void Service::close() {
  std::unique_lock lock(mutex_);
  open_ = false;
  changed_.wait(lock, [this] { return !working_; });
}

void Service::tell(std::string request) {
  comm_.post(0, std::move(request), requests_);
  if (!comm_.isRoot()) return;
  const std::scoped_lock lock(mutex_);
  nudged_ = true;
  changed_.notify_all();
}

std::string Service::ask(std::string request) {
  tell(std::move(request));
  return nextReply();
}

std::string Service::nextReply() {
  std::string answer;
  comm_.waitUntil([&] {
    comm_.inTransit(requests_);
    std::optional<Letter> letter = comm_.collect(replies_);
    if (letter) answer = std::move(letter->bytes);
    return letter.has_value();
  });
  return answer;
}

bool Service::handleOne() {
  // MPI may notice a message only after the probe that looked for it.
  std::optional<Letter> request = comm_.collect(requests_);
  if (!request) request = comm_.collect(requests_);
  if (!request) return false;
  handler_(std::move(*request));
  return true;
}

void Service::serve() {
  setContext(Context::Runtime);
  Clock::time_point lastBusy;
  Clock::duration lastGap{};
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [this] { return open_ || ending_; });
    if (ending_) return;
    const bool nudged = std::exchange(nudged_, false);
    working_ = true;
    lock.unlock();
    const bool handled = handleOne();
    // A long message may move only while both ends call MPI.
    const Clock::time_point now = Clock::now();
    if (handled || nudged || comm_.inTransit(requests_) || comm_.inTransit(replies_)) {
      lastGap = handled ? now - lastBusy : Clock::duration();
      lastBusy = now;
    }
    lock.lock();
    working_ = false;
    changed_.notify_all();
    if (!handled)
      changed_.wait_for(lock, napFor(std::max(now - lastBusy, lastGap)), [this] { return nudged_; });
  }
}

} // namespace hpdl
