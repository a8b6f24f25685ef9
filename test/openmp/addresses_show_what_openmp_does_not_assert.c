// Iterations may depend on each other in a thread's own memory, in a team of one, and within a chunk.
// RUN: %compare --ranks 1,3 %s
// RUN: %hpdlc --hpdl-openmp -w %s -o %t -lm && env HPDL_PRINT_PLANS=1 %mpirun -np 2 %t 2>&1 | FileCheck %s
// OPENMP: yes
// EXPECT: serial
#include <errno.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#define N 1009
static long a[N], b[N], scalar;

static void show(void) {
  long sum = 0;
  for (int i = 0; i < N; i++) sum = (sum * 31 + a[i] + 7 * b[i]) % 1000003;
  printf("%ld\n", sum);
#pragma omp parallel for
  for (int i = 0; i < N; i++) a[i] = i * 37 % 101, b[i] = 0;
}

static void orphan(long *to, const long *from) {
  // CHECK-DAG: .c:[[@LINE+2]]: hpdl: rank 1: serial, since iterations may meet in 'to[i]
  // CHECK-DAG: .c:[[@LINE+1]]: hpdl: rank 1: static
#pragma omp for
  for (int i = 0; i < N; i++) b[i] = to[i] = from[i] + a[i];
}

static void mark(char *last) {
#pragma omp for
  for (int i = 0; i < N; i++) last[a[i]] = i < 200;
}

static void shift(int by, int threads) {
#pragma omp parallel for schedule(dynamic) num_threads(threads)
  for (int i = by; i < N; i++) a[i] += a[i - by];
}

static void lag(long *last) {
#pragma omp parallel for
  for (int i = 0; i < N; i++) b[i] = scalar, *last = a[i];
}

static void inGroups(int size) {
#pragma omp parallel for schedule(static, atoi("12"))
  for (int i = 0; i < N; i++)
    if (i % size != 0) a[i] += a[i - 1];
#pragma omp teams distribute dist_schedule(static, size)
  for (int i = 0; i < N; i++)
    if (i % size != 0) a[i] += a[i - 1];
}

static void keepTemporaries(int resets) {
  long line[8] = {0}, rest[101] = {0}, total = 0;
#pragma omp parallel for firstprivate(line)
  for (int i = 0; i < N; i++) {
    line[0] = a[i];
    for (int j = 7; j > 0; j--) line[j] = line[j - 1];
    b[i] = line[7];
  }
#pragma omp parallel for firstprivate(rest)
  for (int i = 0; i < N; i++) {
    for (int j = 0; j <= a[i]; j++) rest[j] = i;
    b[i] += rest[99];
  }
#pragma omp parallel for firstprivate(total)
  for (int i = 0; i < N; i++) {
    if (resets) total = 0;
    b[i] += total += a[i];
  }
#pragma omp taskloop num_tasks(4) firstprivate(total)
  for (int i = 0; i < 8; i++) b[i] += total++;
}

static void keepParts(int split, int at) {
  long line[64] = {0}, last = 0;
#pragma omp parallel for firstprivate(last)
  for (int i = 0; i < N; i++) {
    if (a[i] < 3) last = i;
    if (a[i] > 50) b[i] = last;
  }
#pragma omp parallel for firstprivate(line)
  for (int i = 0; i < N; i++) {
    for (int j = 0; j < a[i] % 64; j++) line[j] = i;
    for (int j = 0; j < i % 64; j++) b[i] += line[j];
  }
#pragma omp parallel for firstprivate(line)
  for (int i = 0; i < N; i++) {
    for (int j = 0; j < split; j++) line[j] = a[i];
    b[i] += line[at];
    for (int j = split; j < 64; j++) line[j] = i;
  }
#pragma omp parallel for firstprivate(line)
  for (int i = 0; i < N; i++) {
    for (int j = 0; j < 64; j += 2) line[j] = a[i];
    line[63] = 0;
    for (int j = 0; j < 64; j++) b[i] += line[j];
    for (int j = 1; j < 63; j += 2) line[j] = i;
  }
}

static void keepErrno(void) {
  errno = 0;
#pragma omp parallel for
  for (int i = 0; i < N; i++) a[i] = sqrt(i - 9.0) > 3, b[i] = errno;
}

static void inCopies(int by) {
#pragma omp parallel for reduction(+ : b)
  for (int i = 0; i < N - 1; i++) b[i + by] = b[i] + a[i];
#pragma omp parallel
#pragma omp single
  shift(by, 4);
}

int main(void) {
  show();
#pragma omp parallel
  {
    long *own = calloc(N + 1, sizeof *own);
    orphan(own + 1, own);
    show();
    orphan(own, own);
    long *unrecorded = __builtin_alloca((N + 1) * sizeof *own);
    unrecorded[0] = 0;
    orphan(unrecorded + 1, unrecorded);
    show();
    char *last = calloc(101, 1);
    mark(last);
    for (int k = 0; k < 101; k++) b[k] += last[k];
  }
  show();
  shift(3, 1);
  show();
  inGroups(12);
  show();
  keepTemporaries(0);
  show();
  keepParts(10, 20);
  show();
  keepErrno();
  show();
  inCopies(1);
  show();
#pragma omp task final(1)
  printf("%d\n", omp_in_final());
  omp_set_num_threads(1);
  lag(&scalar);
  show();
}
