// RUN: %compare %s --ranks 2,3,7
/* FLAGS: -std=gnu89 */
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define N 211
#define MAX(a, b) ((a) > (b) ? (a) : (b))
struct totals { long count, sum; int most; };

static int a[N], bins[16], row[N];
long calls;
int g;

static int larger(int x, int y) { return x < y ? y : x; }
static int square_of_g(void) { return g * g; }
static int median3(int i) {
  static int sorted[3];
  int k, t;
  for (k = 0; k < 3; k++) sorted[k] = a[(i + k) % N];
  for (k = 0; k < 3; k++)
    if (sorted[k % 2] > sorted[k % 2 + 1]) t = sorted[k % 2], sorted[k % 2] = sorted[k % 2 + 1], sorted[k % 2 + 1] = t;
  calls++;
  return sorted[1];
}
static void tally(struct totals *t, long *weighted) {
  int i;
#pragma hpdl independent
  for (i = 0; i < N; i++) {
    t->count++;
    t->sum = t->sum + a[i] - 1;
    t->most = larger(t->most, a[i]);
    *weighted -= i * a[i];
  }
}
static int first_above(int from, int limit) {
  int k;
  for (k = 0; k < 16; k++)
    if (k * limit > from) return k;
  abort();
}

int main(void) {
  int i, j, t, best, at, other, found, where, *stack = malloc(N * sizeof *stack), depth, y[N + 1];
  long weighted = 5, sum = 0;
  struct totals totals = {1, 2, 3};
  double complex z = 1;
  double fraction, whole, *p, values[N];
  char name[32];
  unsigned product[4] = {1, 2, 3, 4};

#pragma hpdl decompose a(cyclic(3))
#pragma hpdl independent
  for (g = 0; g < N; g++) a[g] = square_of_g() % 97;
  tally(&totals, &weighted);
  printf("%d %ld %ld %d %ld\n", g, totals.count, totals.sum, totals.most, weighted);

  best = other = found = 0, at = where = -1;
#pragma hpdl independent
  for (i = 0; i < N; i++) {
    other = MAX(other, a[i] + i % 5);
    if (i % 2 && a[i] >= best) at = i, best = a[i];
    if (a[i] == 4) found = 1;
    if (a[i] == 9) where = i;
    z += a[i] * I;
  }
  printf("%d %d %d %d %d %g\n", other, best, at, found, where, cimag(z));

#pragma hpdl independent
  for (i = 0; i < N; i++) {
    if (i % 2) t = median3(i);
    else t = -i;
    p = &values[i];
    fraction = modf(a[i] / 8.0, &whole);
    sprintf(name, "%d", t);
    *p = fraction + whole + strlen(name);
  }
  printf("%d %ld %g %g\n", t, calls, values[7], values[N - 1]);

  /* A stack of varying depth that nothing reads afterwards, and a histogram that each iteration clears. */
#pragma hpdl independent
  for (i = 0; i < N; i++) {
    depth = 0;
    for (j = 0; j < i; j++)
      if (a[j] > a[i]) stack[depth++] = j;
    memset(bins, 0, sizeof bins);
    while (depth > 0) bins[stack[--depth] % 16]++;
    row[i] = bins[i % 16];
  }
  for (i = 0; i < N; i++) sum += i * row[i];
  printf("%ld %d %d\n", sum, bins[0], bins[15]);

  memset(y, 0, sizeof y);
#pragma hpdl independent reduction(* : product)
  for (i = 0; i < N; i++) {
    y[i] += a[i];
    y[i + 1] -= 2 * a[i];
    bins[first_above(a[i], 7)] += i;
    product[a[i] % 4] *= 2 * i + 1;
  }
  for (sum = i = 0; i <= N; i++) sum += (i + 1) * y[i] + bins[i % 16];
  printf("%ld %u %u\n", sum, product[0], product[3]);

#pragma hpdl independent
  for (i = 0; i < 15; i++) y[first_above(i * 7, 7)] = i;
  printf("%d %d\n", y[1], y[15]);
  free(stack);
  return 0;
}
