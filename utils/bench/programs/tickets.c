// tickets COUNT STEPS MILLISECONDS [GATE]: a loop of remote calls that compute for so many steps, and sleep
// for so long. With a GATE, the first call waits for that file, and the time is printed when a sixth of them
// are back.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#pragma hpdl remote
uint64_t work(uint64_t state, long steps, int milliseconds, const char *gate) {
  while (gate && access(gate, F_OK) != 0) usleep(1000);
  for (long step = 0; step < steps; step++) state = (state ^ state >> 29) * 6364136223846793005U + 1;
  if (milliseconds > 0) usleep(1000 * milliseconds);
  return state;
}

static double seconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

#pragma hpdl remote
double now(void) { return seconds(); }

int main(int argc, char **argv) {
  if (argc < 4) return 2;
  const long count = atol(argv[1]), steps = atol(argv[2]);
  const int milliseconds = atoi(argv[3]);
  uint64_t sum = 0;
#pragma hpdl independent
  for (long k = 0; k < count; k++) {
    sum += work(k, steps, milliseconds, k == 0 ? argv[4] : NULL);
    if (argv[4] && k == count / 6) printf("%f\n", seconds());
  }
  printf("%llu\n", (unsigned long long)sum);
  return 0;
}
