// Later iterations, which the serial program never reaches, exit, crash or never end.
// RUN: %compare %s --ranks 2,3
// FLAGS: -O2
#include <cstdio>
#include <cstdlib>
#include <unistd.h>

enum Fate { Exits, Aborts, Faults, Overflows, Spins, Sleeps, StaysInLibraries };

static long cells[900];

static long descend(long depth) {
  volatile long frame[50] = {depth};
  return depth < 0 ? 0 : descend(depth + 1) + frame[0];
}

static void misbehave(Fate fate, long x) {
  if (fate == Exits) std::exit(3);
  if (fate == Aborts) std::abort();
  if (fate == Faults) cells[0] += *(volatile long *)(x & 8);
  if (fate == Overflows) cells[x] = descend(x);
  while (fate == StaysInLibraries && std::strtod("0.0", nullptr) == 0) {
  }
  while (fate == Sleeps) usleep(1000);
  for (volatile long spins = 0; fate == Spins;) spins = spins + 1;
}

// Each instantiation is a statement of its own, and so starts out shared.
template <Fate fate> void run(int chunk) {
  long sum = 5, own[90] = {};
  try {
#pragma hpdl independent schedule(cyclic, chunk)
    for (int i = 0; i < 90; i++) {
      if (i == 40) throw i;
      if (i > 40 && i % 2) misbehave(fate, i);
      if (i % 20 == 0) std::printf("at %d\n", i);
      own[i] = i;
      sum += i;
    }
  } catch (int i) {
    std::printf("caught %d: %ld %ld %ld\n", i, sum, own[39], own[41]);
  }
#pragma hpdl independent
  for (int i = 0; i < 900; i++) cells[i] += sum + i;
  std::printf("%ld\n", cells[899]);
}

int main() {
  run<Exits>(30);
  run<Aborts>(7);
  run<Faults>(30);
  run<Overflows>(30);
  run<StaysInLibraries>(30);
  run<Spins>(7);
  run<Sleeps>(30);
}
