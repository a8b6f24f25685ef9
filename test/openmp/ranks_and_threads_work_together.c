// RUN: env OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive %compare --ranks 1,2 %s
// RUN: %hpdlc --hpdl-openmp -fopenmp --hpdl-explain -DCOUNT %s -o %t -lm 2>&1 | FileCheck %s --check-prefix=EXPLAIN
// RUN: env OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive %mpirun -np 2 %t | FileCheck %s
// RUN: env OMP_NUM_THREADS=2 %t | FileCheck %s --check-prefix=ALONE
// RUN: %hpdlc --hpdl-openmp -DCOUNT %s -o %t -lm && env OMP_NUM_THREADS=3 %t | FileCheck %s --check-prefix=NONE
// OPENMP: yes
// FLAGS: -fopenmp -Wall -Werror
#include <errno.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef COUNT
#include "Inputs/team_size.h"
#endif

enum { N = 100003, M = 40 };
static long a[N], grid[M][M][M], bins[16];

static void accumulate(long *to, const long *from) {
#pragma omp for
  for (int i = 0; i < N - 3; i++) to[i] = i == 0 || i == 50000 ? i : from[i] + 1;
}

int main(void) {
  long sum = 0, top = 0, hits = 0, last = 0;
  int i, j, k, where = 0;

#pragma omp parallel
  {
    long work[8], value;
#pragma omp for reduction(+ : sum) lastprivate(last) schedule(static)
    for (i = 0; i < N; i++) {
      for (int w = 0; w < 8; w++) work[w] = i * w % 1009 + omp_get_thread_num();
      value = work[i % 8];
      sum += last = a[i] = value;
    }
  }
#pragma omp parallel for simd collapse(3)
  for (i = 0; i < M; i++)
    for (j = 0; j < M; j++)
      for (k = 0; k < M; k++) grid[i][j][k] = a[i * M + j] + k;
#pragma omp parallel for
  for (i = 0; i < N; i++) {
#pragma omp atomic
    bins[a[i] % 16] += grid[i % M][3][i % 7];
#pragma omp critical
    hits += a[i] > 500;
  }

  // Which of two equal maxima wins, and who uses a buffer, would depend on the threads.
  // EXPLAIN: [[@LINE+1]]:{{.*}} each rank runs its part on one thread: the threads would share
#pragma omp parallel for
  for (i = 0; i < N; i++) {
#pragma omp critical
    if (a[i] > top) top = a[i], where = i;
  }
  long *buffers = malloc(omp_get_max_threads() * 4 * sizeof *buffers);
  // EXPLAIN: [[@LINE+1]]:{{.*}} each rank runs its part on one thread: the threads would share
#pragma omp parallel for
  for (i = 0; i < N; i++) {
    long *mine = buffers + 4 * omp_get_thread_num();
    for (int w = 0; w < 4; w++) mine[w] = a[i] + w;
    a[i] = mine[i % 4];
  }
  printf("%ld %ld %ld %ld %ld %d %ld\n", sum, last, bins[5], hits, top, where, a[N - 2]);

  // Iterations may meet in a thread's own array.
#pragma omp parallel
  {
    long *own = calloc(N, sizeof *own);
    accumulate(own + 1, own);
    printf("%ld %ld\n", own[45000], own[N - 9]);
  }

  // These start from values that OpenMP's operators would not keep.
  double greatest = NAN, largest = NAN;
  int flag = 5;
#pragma omp parallel for
  for (i = 0; i < 99; i++) {
#pragma omp critical
    {
      if (a[i] > greatest) greatest = a[i];
      largest = fmax(largest, a[i]);
      if (a[i] < 0) flag = flag && a[i];
    }
  }
  printf("%g %g %d\n", greatest, largest, flag);

  errno = 0;
#pragma omp parallel for
  for (i = 0; i < N; i++) a[i] = sqrt(N - 2.0 - i) > 9;
  printf("%d\n", errno);

#ifdef COUNT
  int most = 0;
#pragma omp parallel for reduction(max : most)
  for (i = 0; i < N; i++)
    if (team_size() > most) most = team_size();
  // CHECK: teams of 3
  // ALONE: teams of 2
  // NONE: teams of 1
  printf("teams of %d\n", most);
#endif
  return 0;
}
