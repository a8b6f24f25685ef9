// RUN: mkdir -p %t.lib && %cc -shared -fPIC %S/Inputs/pool.c -o %t.lib/libopenblas-stand-in.so
// RUN: %cc %with-runtime %t.lib/libopenblas-stand-in.so && %t %t.data > %t.serial
// RUN: %mpirun -np 3 %t %t.data | diff %t.serial -
// RUN: not %mpirun -np 2 %t %t.data crash 2>&1 | FileCheck %s --check-prefix=CRASH
// RUN: %mpirun -np 2 %t %t.data free | diff %t.serial -
// RUN: not %mpirun -np 3 %t %t.data exit > %t.exit; FileCheck %s --check-prefix=EXIT < %t.exit
#include "by_hand.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

enum { N = 200000, THREADS = 4 };
static long *a;

void start_worker(pthread_t *thread, void *(*work)(void *), void *argument);

static void refill(long salt) {
  INDEPENDENT(N, "pointer a\n", "write 8 at a, 8*i must\n", a) a[i] = i ^ salt;
  hpdl_close();
}

static void *sumQuarter(void *which) { return (void *)checksum(a + (long)which * (N / THREADS), N / THREADS); }

static void report(void) { printf("at exit %ld %ld\n", a[0], a[N - 1]); }

int main(int argc, char **argv) {
  const char *ending = argc > 2 ? argv[2] : "";
  a = malloc(N * sizeof *a);

  refill(1);
  long copy[3000];
  const int file = open(argv[1], O_RDWR | O_CREAT | O_TRUNC, 0600);
  if (write(file, a + N / 2 - 1500, sizeof copy) != sizeof copy || pread(file, a + 1001, sizeof copy, 0) != sizeof copy) return 1;
  printf("system calls %lu\n", checksum(a, N));

  for (int round = 0; round < 5; round++) {
    refill(round);
    pthread_t threads[THREADS];
    for (long k = 0; k < THREADS; k++) start_worker(&threads[k], sumQuarter, (void *)k);
    for (int k = 0; k < THREADS; k++) {
      void *sum;
      pthread_join(threads[k], &sum);
      printf("thread %lu\n", (unsigned long)sum);
    }
  }

  // Plain writes to closed data reach the loop after them.
  refill(2);
  hpdl_touch("plain" HERE "static counts\n", counts, (long)sizeof counts);
  a[5] = a[N - 5] = -1;
  INDEPENDENT(N, "pointer a\n", "update sum i64 at a, 8*i must\n", a) a[i] += 3;
  hpdl_close();
  printf("probes %ld %ld %ld\n", a[5], a[N / 2], a[N - 5]);

  // CRASH: {{Segmentation fault|signal 11}}
  if (strcmp(ending, "crash") == 0) *(volatile char *)"a constant" = 0;

  // One rank frees an array of which it is still the home of a part.
  if (strcmp(ending, "free") == 0)
    INDEPENDENT(1, "pointer a\n", "", a) free(a);
  hpdl_close();

  // EXIT: at exit 0 42
  if (strcmp(ending, "exit") == 0) {
    atexit(report);
    INDEPENDENT(N, "pointer a\n", "schedule static\neffects\nwrite 8 at a, 8*(199999 - i)\n", a) {
      a[N - 1 - i] = i == 0 ? 42 : 0;
      if (i == N - 1) exit(3);
    }
  }
}
