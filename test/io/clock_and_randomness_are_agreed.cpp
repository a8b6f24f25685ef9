// RUN: %compare %s
// FLAGS: -fopenmp
#include "Inputs/agreed.h"

#include <chrono>
#include <csignal>
#include <omp.h>
#include <random>
#include <sys/random.h>
#include <sys/time.h>
#include <unistd.h>

static volatile std::sig_atomic_t signals;

int main() {
  SHOW_AGREED(std::chrono::steady_clock::now().time_since_epoch().count());
  SHOW_AGREED(std::chrono::system_clock::now().time_since_epoch().count());
  SHOW_AGREED(clock());
  SHOW_AGREED(omp_get_wtime() * 1e9);
  timeval now;
  SHOW_AGREED(gettimeofday(&now, nullptr) + now.tv_usec);

  SHOW_AGREED(std::random_device()());
  SHOW_AGREED(std::random_device("/dev/urandom")());
  int seed = 0;
  SHOW_AGREED(getrandom(&seed, sizeof seed, 0) + seed);
  SHOW_AGREED(fread(&seed, sizeof seed, 1, fopen("/dev/urandom", "r")) + seed);

  SHOW_AGREED(getpid());
  std::signal(SIGUSR2, [](int) { signals = signals + 1; });
  kill(getpid(), SIGUSR2);
  SHOW(signals);

  // Threads would read the clock a different number of times on each rank.
#pragma omp parallel for schedule(dynamic)
  for (int i = 0; i < 1000; i++) omp_get_wtime();
  SHOW_AGREED(omp_get_wtime() * 1e9);
}
