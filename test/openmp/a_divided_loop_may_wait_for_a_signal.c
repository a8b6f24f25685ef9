// RUN: %compare --ranks 2,3 %s
// OPENMP: yes
// EXPECT: serial
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static volatile sig_atomic_t rung;
static void onAlarm(int signal) { rung = signal; }

int main(void) {
  static long seen[3];
  signal(SIGALRM, onAlarm);
  ualarm(50000, 0);
#pragma omp parallel
  {
    const int id = omp_get_thread_num(), threads = omp_get_num_threads();
    for (int i = id; i < 3; i += threads) {
      while (!rung) {}
      seen[i] = i + 1;
    }
  }
  printf("%ld %ld %ld\n", seen[0], seen[1], seen[2]);
}
