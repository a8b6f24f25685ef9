// The code before the loop makes the same of them in every run, and the steady clock never goes back.
// RUN: %in-empty-folder && %hpdlcxx -O1 %s -o program && export HPDL_CHECKPOINT=saves
// RUN: not env DIE=6 %mpirun -np 2 ./program > first && not env DIE=13 ./program > second
// RUN: %mpirun -np 3 ./program > third 2> err && grep 'resuming after 10 steps' err
// RUN: cmp first second && head -1 third | cmp - first && tail -1 third | grep -x 'consistent'
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <random>
#include <sys/random.h>
#include <sys/time.h>
#include <unistd.h>
#include <vector>

static long now() { return std::chrono::steady_clock::now().time_since_epoch().count(); }

int main() {
  timeval day;
  gettimeofday(&day, nullptr);
  std::vector<long> seeds{getpid(), time(nullptr), day.tv_usec, clock(), now(), std::random_device()(), 0, 0};
  std::ifstream("/dev/urandom").read(reinterpret_cast<char *>(&seeds[6]), 4);
  if (getrandom(&seeds[7], 4, 0) != 4) return 1;
  for (const long seed : seeds) std::printf("%ld ", seed);
  std::puts("");

  std::vector<long> sums(seeds.size());
  long last = now();
  bool right = true;
  for (int t = 0; t < 20; t++) {
#pragma hpdl checkpoint every(5)
    if (getenv("DIE") && atoi(getenv("DIE")) == t) return 3;
#pragma hpdl independent
    for (std::size_t i = 0; i < seeds.size(); i++) sums[i] += seeds[i];
    usleep(1000);
    right &= now() > last;
    last = now();
  }
  for (std::size_t i = 0; i < seeds.size(); i++) right &= sums[i] == 20 * seeds[i];
  std::puts(right ? "consistent" : "inconsistent");
}
