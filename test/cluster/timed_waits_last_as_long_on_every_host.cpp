// Rank 0 runs on the host whose monotonic clock is furthest ahead, by 1,000 s and more. A wait that took its deadline
// as it is would outlast the test.
// REQUIRES: hosts
// RUN: %in-empty-folder && %start-hosts && %hpdlcxx -std=c++20 -pthread %s -o program
// RUN: %head %mpirun -host host3,host1,host2 -np 3 ./program | xargs | grep -x '6 18'
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <future>
#include <mutex>
#include <semaphore.h>

using namespace std::chrono;

static timespec soon() {
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  time.tv_nsec += 5'000'000;
  if (time.tv_nsec >= 1'000'000'000) time.tv_sec++, time.tv_nsec -= 1'000'000'000;
  return time;
}

static int timeouts() {
  int count = 0;
  std::mutex mutex;
  std::unique_lock lock(mutex);
  count += !std::condition_variable().wait_for(lock, 5ms, [] { return false; });
  std::promise<int> promise;
  count += promise.get_future().wait_for(5ms) == std::future_status::timeout;

  timespec deadline = soon();
  count += pthread_mutex_clocklock(mutex.native_handle(), CLOCK_MONOTONIC, &deadline) == ETIMEDOUT;
  sem_t semaphore;
  sem_init(&semaphore, 0, 0);
  count += sem_clockwait(&semaphore, CLOCK_MONOTONIC, &(deadline = soon())) != 0;
  count += clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &(deadline = soon()), nullptr) == 0;

  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  pthread_cond_t condition;
  pthread_cond_init(&condition, &attributes);
  return count + (pthread_cond_timedwait(&condition, mutex.native_handle(), &(deadline = soon())) == ETIMEDOUT);
}

int main() {
  std::printf("%d\n", timeouts());
  static int counts[3];
#pragma hpdl independent reads() writes(counts[i])
  for (int i = 0; i < 3; i++) counts[i] = timeouts();
  std::printf("%d\n", counts[0] + counts[1] + counts[2]);
}
