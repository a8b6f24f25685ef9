// Starting and ending MPI, and waiting for it.
#include "comm/World.h"

#include "comm/Mail.h"
#include "comm/Mpi.h"
#include "comm/WorldSteps.h"
#include "profile/Observer.h"

#include <chrono>
#include <sched.h>
#include <thread>
#include <unistd.h>

namespace hpdl::world {
namespace {

using namespace std::chrono_literals;

int myRank = 0, rankCount = 1;
MPI_Comm plans = MPI_COMM_NULL, collectives = MPI_COMM_NULL, mail = MPI_COMM_NULL, heralds = MPI_COMM_NULL;
void (*idleTask)() = nullptr;
std::recursive_mutex mpiMutex;

MPI_Comm newCommunicator() {
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  return copy;
}

bool spinUntil(const std::function<bool()> &done) {
  for (int spin = 0; spin < 64; spin++)
    if (const auto lock = lockMpi(); done()) return true;
  return false;
}

void pollUntil(const std::function<bool()> &done) {
  if (spinUntil(done)) return;
  auto start = std::chrono::steady_clock::now();
  while (!spinUntil(done)) {
    auto waited = std::chrono::steady_clock::now() - start;
    // A system call takes longer than a short message does.
    if (waited < 20us) continue;
    if (idleTask && waited > 100us) idleTask();
    if (waited < 250ms) {
      // With more ranks than cores, the rank that this one waits for may need the core.
      sched_yield();
      continue;
    }
    auto lock = lockMpi();
    compareSteps();
    lock.unlock();
    std::this_thread::sleep_for(50us);
  }
}

} // namespace

void start(int launchedRanks) {
  // Page faults on other threads call MPI, one at a time.
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &myRank);
  MPI_Comm_size(MPI_COMM_WORLD, &rankCount);
  plans = newCommunicator();
  collectives = newCommunicator();
  mail = newCommunicator();
  heralds = newCommunicator();
  startComparingSteps(newCommunicator());
  if (launchedRanks > 1 && rankCount == 1)
    fail({}, "the launcher started " + std::to_string(launchedRanks) +
                 " ranks, but MPI sees one; use the launcher of the MPI library that hpdl was built with");
}

void stop() {
  if (plans == MPI_COMM_NULL) return;
  // For good: a service is still open if an iteration has ended the program.
  mpiMutex.lock();
  stopComparingSteps();
  while (collect()) continue;
  plans = MPI_COMM_NULL;
  MPI_Finalize();
}

int rank() { return myRank; }
int size() { return rankCount; }
std::unique_lock<std::recursive_mutex> lockMpi() { return std::unique_lock(mpiMutex); }
MPI_Comm communicator() { return plans; }
MPI_Comm collectiveCommunicator() { return collectives; }
MPI_Comm mailCommunicator() { return mail; }
MPI_Comm heraldCommunicator() { return heralds; }
void setIdleTask(void (*task)()) { idleTask = task; }

void waitAll(std::span<MPI_Request> requests) {
  if (requests.empty()) return;
  waitUntil([&requests] {
    int done = 0;
    MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE);
    return done != 0;
  });
}

void waitUntil(const std::function<bool()> &done) {
  ContextScope scope(Context::Runtime);
  if (!observe::active()) return pollUntil(done);
  // The poll that succeeds is the one that copies the data.
  observe::Ticks first = 0, last = 0;
  pollUntil([&] {
    last = observe::ticks();
    if (first == 0) first = last;
    return done();
  });
  if (last != first) observe::tell(&observe::Observer::waited, last - first);
}

void abort(int status) {
  setContext(Context::Runtime);
  // A launcher ends the job when a rank fails. MPI_Abort adds a banner and can overtake this rank's last
  // output.
  if (status == 0 && plans != MPI_COMM_NULL) MPI_Abort(MPI_COMM_WORLD, 0);
  _exit(status);
}

void fail(Place place, const std::string &message) {
  setContext(Context::Runtime);
  std::string where = place.line ? std::string(place.file) + ':' + std::to_string(place.line) + ": " : "";
  std::string line = where + "hpdl: " + message + '\n';
  [[maybe_unused]] ssize_t written = write(STDERR_FILENO, line.data(), line.size());
  abort(1);
}

} // namespace hpdl::world
