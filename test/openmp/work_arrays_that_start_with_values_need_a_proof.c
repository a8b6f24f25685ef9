// A thread's work array may hand values from one iteration to the next, unless it starts without any.
// RUN: %compare --ranks 1,3 %s
// RUN: %hpdlc --hpdl-openmp --hpdl-explain -w %s -o %t 2>&1 | FileCheck %s --check-prefix TABLE
// RUN: env HPDL_PRINT_PLANS=1 %mpirun -np 2 %t 2>&1 | FileCheck %s
// OPENMP: yes
// EXPECT: serial
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#define N 1009
static long a[N], b[N];

static void show(void) {
  long sum = 0;
  for (int i = 0; i < N; i++) sum = (sum * 31 + b[i]) % 1000003, b[i] = 0;
  printf("%ld\n", sum);
}

static void histogram(int size, int cleared) {
#pragma omp parallel
  {
    long *counts = __builtin_calloc(size, sizeof *counts);
    // CHECK-DAG: .c:[[@LINE+2]]: hpdl: rank 1: {{static|overlapped}}
    // CHECK-DAG: .c:[[@LINE+1]]: hpdl: rank 1: serial, since iterations may meet in 'counts
#pragma omp for
    for (int i = 0; i < N; i++) {
      for (int j = 0; j < cleared; j++) counts[j] = 0;
      for (int j = 0; j < 5; j++) counts[(a[i] + j * j) % size]++;
      for (int j = 0; j < size; j++) b[i] += counts[j] * j;
    }
    free(counts);
  }
  show();
}

static void solve(int n) {
#pragma omp parallel
  {
    struct { long up, right; } *w = calloc(n, sizeof *w);
    // CHECK-DAG: .c:[[@LINE+1]]: hpdl: rank 1: {{static|overlapped}}
#pragma omp for
    for (int i = 0; i < N; i++) {
      w[0].up = a[i], w[0].right = 1;
      for (int j = 1; j < n; j++) {
        if (a[i] & 1)
          w[j].up = w[j - 1].up % 97 + j;
        else
          w[j].up = w[j - 1].up % 89;
        w[j].right = w[j - 1].right + w[j].up;
      }
      for (int j = n - 2; j >= 0; j--) w[j].right -= w[j + 1].right % 7;
      b[i] = w[0].right;
    }
    free(w);
  }
  show();
}

#define MIN(x, y) ((x) < (y) ? (x) : (y))
static void tiles(int size) {
#pragma omp parallel
  {
    long *tile = calloc(size * size, sizeof *tile);
    // CHECK-DAG: .c:[[@LINE+1]]: hpdl: rank 1: {{static|overlapped}}
#pragma omp for
    for (int ii = 0; ii < N; ii += size)
      for (int kk = 0; kk < 20; kk += size) {
        for (int i = 0; i < MIN(size, N - ii); i++)
          for (int k = 0; k < MIN(size, 20 - kk); k++) tile[i * size + k] = a[ii + i] + k;
        for (int k = 0; k < MIN(size, 20 - kk); k++)
          for (int i = 0; i < MIN(size, N - ii); i++) b[ii + i] += tile[i * size + k];
      }
    free(tile);
  }
  show();
}

static void shuffle(int threads) {
  long w[64];
  // CHECK-DAG: .c:[[@LINE+1]]: hpdl: rank 1: {{static|overlapped}}
#pragma omp parallel for private(w) num_threads(threads)
  for (int i = 0; i < N; i++) {
    for (int j = 0; j < 64; j++) w[j % 8 * 8 + j / 8] = i + j;
    b[i] = w[a[i] * 3 % 64];
  }
  show();
}

#define PERMUTE(w)                                                                                           \
  _Pragma("omp for") for (int i = 0; i < N; i++) {                                                           \
    for (int j = 0; j < 64; j++) w[j % 8 * 8 + j / 8] = i + j;                                               \
    b[i] += w[a[i] * 3 % 64];                                                                                \
  }
static void forwards(long *w) { PERMUTE(w) }
static void backwards(long *w) { PERMUTE(w) }

static long remembered(int i) {
  static _Thread_local long w[16];
  for (int j = 0; j <= a[i] % 16; j++) w[j] = i;
  return w[a[i] * 3 % 16];
}

enum side { Left, Right };

// TABLE: 8 of 14 loops are shared
int main(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++) a[i] = i * 37 % 101;
  histogram(40, 40);
  histogram(40, 30);
  solve(50);
  tiles(8);
  shuffle(2);
  shuffle(1);

#pragma omp parallel
  {
    long w[64] = {0};
    // TABLE-DAG: .c:[[@LINE+1]]:{{.*}} may be a thread's own memory
#pragma omp for
    for (int i = 0; i < N; i++) {
      for (int j = 0; j < a[i] % 64; j++) w[j] = i;
      for (int j = 0; j < i % 64; j++) b[i] += w[j];
    }
  }
  show();

#pragma omp parallel
  {
    long handed[64];
    forwards(handed);
    backwards(handed);

    long filled[16];
#pragma omp for
    for (int i = 0; i < N; i++)
      for (int j = 0; j < 16; j++) filled[j] = 1;
    // TABLE-DAG: .c:[[@LINE+1]]:{{.*}} 'filled
#pragma omp for
    for (int i = 0; i < N; i++) {
      for (int j = 0; j <= a[i] % 16; j++) filled[j] = i;
      b[i] += filled[a[i] * 3 % 16];
    }
  }
  show();

#pragma omp parallel for
  for (int i = 0; i < N; i++) b[i] = remembered(i);
  show();

  // The schedule lets the second run count on the first.
#pragma omp parallel
  {
    long w[16];
    for (int run = 0; run < 2; run++)
#pragma omp for schedule(static)
      for (int i = 0; i < N; i++) {
        for (int j = 0; j < (run ? a[i] % 16 + 1 : 16); j++) w[j] = i;
        b[i] = w[a[i] * 3 % 16];
      }
  }
  show();

  long turn = 0;
  // TABLE-DAG: .c:[[@LINE+1]]:{{.*}} 'turn'
#pragma omp parallel for firstprivate(turn)
  for (int i = 0; i < N; i++) {
    switch ((enum side)(a[i] % 9)) {
    case Left: turn = i; break;
    case Right: turn = -i; break;
    }
    b[i] = turn;
  }
  show();

  long kept = 5;
  // TABLE-DAG: .c:[[@LINE+1]]:{{.*}} 'kept'
#pragma omp parallel for firstprivate(kept)
  for (int i = 0; i < N; i++) {
    for (int j = 0; j < a[i] - 90; j++) kept = i + j;
    for (int j = 0; j < a[i] - 9; j++) b[i] = kept;
  }
  show();
}
