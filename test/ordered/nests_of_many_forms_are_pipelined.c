// ALSO: Inputs/relax.c
// EACH: 61x47 7x300 3x5 30x2 0x9
// FLAGS: -lm
// RUN: env HPDL_PIPELINE_WIDTH=7 %compare --ranks 2,5 %s
#include "Inputs/grids.h"
#include <errno.h>
#include <math.h>

void relax(unsigned *u, int k, int width);
static int n, m;
static unsigned *u, *v;
#define U(i, j) u[(i) * m + (j)]
#define V(i, j) v[(i) * m + (j)]
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define SHOW(name) (show(name, u, 4L * n * m), show(name, v, 4L * n * m))

static void directions(void) {
#pragma hpdl ordered
  for (int i = n - 2; i >= 0; i--)
    for (int j = 1; j < m; j++) U(i, j) += 3 * U(i + 1, j) + U(i, j - 1) + 7 * U(i + 1, j - 1);
#pragma hpdl ordered
  for (int i = 1; i < n - 1; i++)
    for (int j = m - 2; j > 0; j--) U(i, j) = U(i - 1, j - 1) + 3 * U(i + 1, j + 1) + U(i, j + 1);
#pragma hpdl ordered
  for (int i = 3; i < n; i += 3)
    for (int j = 2; j < m - 2; j += 2) U(i, j) ^= U(i - 3, j + 2) * 5 + U(i - 1, j + 1);
#pragma hpdl ordered
  for (int j = 1; j < m; j++)
    for (int i = 1; i < n - 1; i++) U(i, j) += U(i + 1, j - 1) * 3 + U(i - 1, j);
  SHOW("directions");
}

static void distant_rows(void) {
#pragma hpdl ordered
  for (int i = 20; i < n; i++)
    for (int j = 0; j < m - 3; j++) U(i, j) += U(i - 20, j + 3) + 3 * U(i - 2, j) + U(0, j);
  SHOW("distant rows");
}

static void edges(void) {
#pragma hpdl ordered
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      if (i > 0) U(i, j) += 3 * U(i - 1, j);
      if (j > 0) U(i, j) += 5 * U(i, j - 1);
      if (j + 1 < m) U(i, j) ^= U(i, j + 1);
    }
#pragma hpdl ordered
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      U(i, j) = U(MAX(i - 1, 0), j) + 3 * U(i, MAX(j - 1, 0)) + 5 * U(MIN(i + 1, n - 1), MIN(j + 1, m - 1));
#pragma hpdl ordered
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      U(i, j) += U((i + n - 1) % n, j) + 3 * U((i + 1) % n, j) + 5 * U(i, j == 0 ? m - 1 : j - 1);
  SHOW("edges");
}

// Later rows overwrite what earlier ones have written, sometimes with the value that was there at first.
static void pushes(void) {
#pragma hpdl ordered
  for (int i = 0; i < n - 2; i++)
    for (int j = 1; j < m - 1; j++) {
      U(i + 1, j - 1) ^= U(i, j) & 1;
      U(i + 2, j + 1) ^= V(i, j) & 1;
      if (U(i, j) % 3 == 0) U(i, j + 1) ^= 1;
    }
#pragma hpdl ordered
  for (int i = 0; i < n; i++)
    for (int j = 1; j < m; j++) v[j] = v[j] * 3 + v[j - 1] + U(i, j);
#pragma hpdl ordered
  for (int t = 0; t < n; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++) U(i, j) += U(i - 1, j) + 3 * U(i + 1, j + 1);
  SHOW("pushes");
}

static void copy_down(unsigned *to, const unsigned *from, int rows) {
#pragma hpdl ordered
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < m - 1; j++) to[i * m + j] += 3 * from[i * m + j];
}

static void aliases_and_calls(void) {
  copy_down(u, v, n);
  copy_down(u + m, u, n - 1);
  copy_down(u, u + m + 1, n - 1);
#pragma hpdl ordered
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < m - 1; j++) relax(u, i * m + j, m);
  SHOW("aliases and calls");
}

static void statements_around_the_inner_loop(void) {
  int i, j = -7;
  unsigned factor = 0;
  unsigned long sum = 0;
#pragma hpdl ordered
  for (i = 1; i < n; i++) {
    unsigned *row = u + i * m;
    const unsigned *above = row - m;
    factor = V(i, 0) | 1;
    row[0] = above[0] + i;
    sum += factor;
    for (j = 1; j < m - 1; j++) row[j] = above[j] * factor + row[j - 1];
    const unsigned last = row[m - 2];
    row[m - 1] = last + above[m - 1];
  }
  printf("%d %d %u %lu\n", i, j, factor, sum);
  SHOW("statements");
}

static void reductions(void) {
  unsigned first = 0, last = 0, counts[8] = {0}, latest = 0;
  int first_at[2] = {-1, -1}, last_at[2] = {-1, -1}, seen = 0;
  double zero = -1;
#pragma hpdl ordered
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++) {
      const unsigned value = U(i, j) += U(i - 1, j) * 3 + U(i, j - 1), score = value % 23;
      if (score > first) first = score, first_at[0] = i, first_at[1] = j;
      if (score >= last) last = score, last_at[0] = i, last_at[1] = j;
      const double signed_zero = score < 22 ? -1 : value & 64 ? 0.0 : -0.0;
      if (signed_zero > zero) zero = signed_zero;
      counts[value % 8]++;
      if (score == 5) seen = 1;
      latest = value;
    }
  printf("%u at %d %d, %u at %d %d, %g %d %u\n", first, first_at[0], first_at[1], last, last_at[0], last_at[1],
         zero, seen, latest);
  show("counts", counts, sizeof counts);
}

static void temporaries(void) {
  unsigned block[3][3], sum;
  int k;
#pragma hpdl ordered
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++) {
      for (k = 0; k < 3; k++) block[0][k] = U(i - 1, j) + k, block[1][k] = U(i, j - 1) * k, block[2][k] = k;
      block[1][1] += block[0][2];
      sum = 0;
      for (k = 0; k < 3; k++) sum += block[k][2 - k];
      U(i, j) = sum;
    }
  SHOW("temporaries");
}

static void rows_and_records(void) {
  struct Cell {
    unsigned value, weight;
    char skip;
  } **cell = malloc((n + 1) * sizeof *cell);
  for (int i = n - 1; i >= 0; i--) cell[i] = calloc(m, sizeof **cell);
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) cell[i][j].weight = V(i, j), cell[i][j].skip = V(i, j) % 5 == 0;
#pragma hpdl ordered
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m - 1; j++)
      if (!cell[i][j].skip)
        cell[i][j].value = cell[i - 1][j + 1].value * 3 + cell[i][j - 1].value + cell[n - i][m - j].weight;
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) U(i, j) = cell[i][j].value;
  SHOW("rows and records");
}

static void last_errno(void) {
  errno = 0;
#pragma hpdl ordered
  for (int i = 1; i < n; i++)
    for (int j = 0; j < m; j++)
      U(i, j) += U(i - 1, j) + isfinite(log(i == n - 1 && j == 0 ? -1.0 * m : i == n - 2 ? m - 1.0 - j : j + 1));
  printf("errno %d\n", errno);
}

int main(int argc, char **argv) {
  if (sscanf(argv[argc - 1], "%dx%d", &n, &m) != 2) return 1;
  u = malloc(4 * (n + 1) * m), v = malloc(4 * (n + 1) * m);
  fill(u, n * m, 1), fill(v, (n + 1) * m, 99999);
  directions();
  distant_rows();
  edges();
  pushes();
  aliases_and_calls();
  statements_around_the_inner_loop();
  reductions();
  temporaries();
  rows_and_records();
  last_errno();
}
