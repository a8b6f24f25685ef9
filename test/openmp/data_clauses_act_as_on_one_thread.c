// RUN: %compare --ranks 1,3,4 %s
// OPENMP: yes
// FLAGS: -std=gnu89 -Wall -Wextra -Wshadow -Werror
#include <omp.h>
#include <stdio.h>

#define N 1031
#define PRAGMA(text) _Pragma(#text)
#define SUM_INTO(x) PRAGMA(omp parallel for reduction(+ : x))
#define CHUNK 7

static long a[N], b[N][5], total = 100;
static int k = -3;
struct pair {
  int x, y;
};

static long checksum(void) {
  long sum = 0;
  int i;
  SUM_INTO(sum) for (i = 0; i < N; i++) sum += (a[i] + b[i][i % 5]) * (i + 1);
  return sum;
}

static void orphaned(void) {
#pragma omp for reduction(- : total) nowait
  for (k = 0; k < N; k++) total -= a[k];
}

static long seen = 3, bounds[2] = {5, 6}, tally[4] = {7, 8, 9, 10};
static long originals(void) { return seen + bounds[1] + tally[1]; }

/* Only the name leads to a copy. */
static void readOriginals(long *cells, const long *same) {
  int i, near = 11, *kept = &near;
#pragma omp parallel for lastprivate(seen, bounds, near) reduction(+ : tally, cells[1:3])
  for (i = 0; i < N; i++) {
    seen = bounds[0] = bounds[1] = near = i;
    tally[i % 4] += (long)sizeof tally;
    cells[1 + i % 3]++;
    a[i] = originals() + *kept + same[2];
  }
  printf("%ld: %ld %d %ld %ld\n", checksum(), originals(), near, cells[0], cells[3]);
}

int main(void) {
  int i = -1, j = -2, last = -4, step = 3, at = 5, bits = 0xff, all = 1, sizes[3] = {1, 2, 3};
  long top = 5000, least = 7, product = 2, bins[9] = {4}, work[4] = {9, 9, 9, 9};
  struct pair p = {1, 2};
  long *alias = a;

#pragma omp parallel for private(j, work) firstprivate(step, sizes, p, alias) schedule(static, CHUNK)
  for (i = 0; i < N; i++) {
    for (j = 0; j < 4; j++) work[j] = i * j + sizes[j % 3];
    alias[i] = work[i % 4] * step + p.y;
  }
  printf("%ld: %d %d %ld\n", checksum(), i, j, work[1]);

#pragma omp parallel for collapse(2) lastprivate(last, j) default(none) shared(a, b) schedule(guided)
  for (i = 0; i < N; i++)
    for (j = 0; j < 5; j++) b[i][j] = last = (int)a[i] % 11 + j;
  printf("%ld: %d %d %d\n", checksum(), i, j, last);

#pragma omp parallel for reduction(max : top) reduction(min : least) reduction(* : product) \
    reduction(& : bits) reduction(&& : all) reduction(+ : bins[1:7])
  for (i = 0; i < N; i++) {
    top = a[i] > top ? a[i] : top;
    if (a[i] < least) least = a[i];
    product *= i % 200 == 0 ? 3 : 1;
    bits &= (int)a[i] | 0x15;
    all = all && i != 700;
    bins[1 + i % 7] += i;
  }
  printf("%ld %ld %ld %d %d %ld %ld\n", top, least, product, bits, all, bins[0], bins[3]);

  readOriginals(bins, bins);

  /* A region's copies start afresh, and are gone after it. */
#pragma omp parallel firstprivate(step, p, sizes) private(last) reduction(+ : top) num_threads(4) if (step > 0)
  {
    step++, p.x++, sizes[0]++;
    last = omp_get_thread_num() + omp_get_num_threads() + omp_in_parallel();
    top = last + step + p.x + sizes[0];
    orphaned();
#pragma omp barrier
#pragma omp single
    printf("%ld %d\n", total, k);
#pragma omp master
    at++;
  }
  printf("%d %d %d %d %ld %d\n", step, p.x, sizes[0], last, top, at);

  /* The variable of a simd loop keeps its last value. */
#pragma omp parallel for simd safelen(8)
  for (i = N - 1; i >= 2; i -= 2) a[i] += i;
  printf("%ld: %d\n", checksum(), i);
#pragma omp simd private(last)
  for (i = 0; i < 9; i++) a[i] = last = i * i;
  printf("%ld: %d\n", checksum(), last);

  if (at > 0)
#pragma omp parallel for
    for (i = 0; i < N; i++)
      if (i % 2)
        a[i]++;
      else
        do a[i] /= 2;
        while (a[i] > 99);
  else
    puts("never");
  printf("%ld %d\n", checksum(), _OPENMP);
  return 0;
}
