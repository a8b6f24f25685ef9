// RUN: %compare --ranks 1,3 %s
// OPENMP: yes
// EXPECT: serial
// RUN: %hpdlc --hpdl-openmp %s -o %t 2>&1 | FileCheck %s --check-prefix=WARNS --implicit-check-not=warning
// RUN: env HPDL_PRINT_PLANS=1 %mpirun -np 2 %t 2>&1 | grep 'rank 1: [a-z]' | FileCheck %s
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 30011 };
static long a[N], b[N], partial[64];

#define MINE(i) for (int i = id; i < N; i += threads)

static void scale(long *to, const long *from, int n) {
  const int share = n / omp_get_num_threads(), first = omp_get_thread_num() * share;
  // CHECK-DAG: :[[@LINE+2]]: hpdl: rank 1: static
  // CHECK-DAG: :[[@LINE+1]]: hpdl: rank 1: {{pipeline|serial}}
  for (int k = 0; k < share; k++) to[first + k] = from[first + k] * 3 % 1009;
}

/// The reads of a short table have no bounds, and cannot be in the long array.
static void walk(long *state, const long *table, long *tally) {
  const int id = omp_get_thread_num(), threads = omp_get_num_threads();
  // CHECK-DAG: :[[@LINE+1]]: hpdl: rank 1: static
  MINE(i) {
    while (state[i] % 7 != 0) state[i] += table[state[i] % 7];
#pragma omp atomic
    tally[state[i] % 5]++;
  }
}

int main(int argc, char **argv) {
  long *table = (long *)calloc(40, sizeof *table) + argc, *tally = calloc(4000, sizeof *tally), sum = 0;
  for (int k = 0; k < 7; k++) table[k] = 1;
#pragma omp parallel
  {
    int i, threads = omp_get_num_threads(), id = omp_get_thread_num(), low, high;
    low = id * N / threads, high = (id + 1) * N / threads;
    // CHECK-DAG: :[[@LINE+1]]: hpdl: rank 1: static
    for (i = low; i < high; i++) a[i] = i * i % 1013;
    // CHECK-DAG: :[[@LINE+1]]: hpdl: rank 1: static
    if (argv[0]) MINE(k) partial[id] += a[k];
    // WARNS: :[[@LINE+1]]:5: warning: this loop runs serially
    for (i = low + 1; i < high; i++) b[i] = (b[i - 1] * 5 + a[i]) % 1019;
    // WARNS: :[[@LINE+1]]:5: warning: this loop runs serially
    for (i = low; i < high; i++)
      if (b[i] == 1000) break;
#pragma omp single
    printf("%d\n", i);
#pragma omp barrier
    scale(a, b, N);
    scale(a + 1, a, N - 1);
    walk(a, table, tally);
    for (i = 0; i < threads; i++) sum += partial[i];
  }
  printf("%ld %ld %ld %ld\n", sum, a[N - 1], tally[0], tally[3]);
}
