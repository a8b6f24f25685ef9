// RUN: %compare --ranks 1,2,3,7 %s
// FLAGS: -std=c99 -D_DEFAULT_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { N = 61, ROWS = 5000 };
struct Particle {
  const char *name;
  double x;
  int hits;
};

// Sleeping makes sure that every rank gets turns, and in no fixed order.
static int slow(int i) {
  usleep(100 * (i * 7 % 5));
  return i * 37 % 11;
}

static long checksum(const long *values, int n) {
  long sum = 0;
  for (int i = 0; i < n; i++) sum = (sum * 31 + values[i]) % 1000003;
  return sum;
}

int main(void) {
  long *a = malloc(N * sizeof *a), *b = malloc(N * sizeof *b), local[N], hist[11] = {0}, scratch[40], sum = 5;
  long(*columns)[N] = malloc(ROWS * sizeof *columns), *rows[N];
  struct Particle *particles = calloc(N, sizeof *particles);
  int i, order[N], best = -1, first = -1, worst = -1, last = -1, latest = -1, found = 0, value = 0;
  for (i = 0; i < N; i++) {
    order[i] = i * 17 % N;
    rows[i] = malloc(50 * sizeof **rows);
    particles[i].name = i % 2 ? "odd" : "even";
  }
#pragma hpdl decompose a(cyclic(2))
#pragma hpdl independent
  for (i = 0; i < N; i++) a[i] = i * i;

  for (int round = 0; round < 3; round++) {
#pragma hpdl independent schedule(dynamic)
    for (i = N - 1; i >= 0; i--) {
      value = slow(i + round);
      for (int k = 0; k < 40; k++) scratch[k] = value + k * i;
      b[i] = a[(i + 1) % N] + scratch[value];
      local[order[i]] = value;
      hist[value]++;
      sum += b[i];
      if (value > best) {
        best = value;
        first = i;
      }
      if (value >= worst) {
        worst = value;
        last = i;
      }
      if (value == 3) latest = i;
      if (i == 40) found = 1;
      if (value % 4 == 0) printf("round %d: %d gives %d\n", round, i, value);
    }
    printf("%d %d %ld %d %d %d %d %d %ld\n", i, value, sum, best, first, last, latest, found,
           checksum(scratch, 40));
#pragma hpdl independent schedule(dynamic, round + 2)
    for (i = 0; i < N; i++) {
      if (slow(i) % 2) a[i] += b[N - 1 - i];
      particles[i].x += local[i];
      if (i % 3) particles[i].hits++;
      for (int k = 0; k < 50; k++) rows[i][k] = b[i] + k;
    }
  }
#pragma hpdl independent schedule(dynamic) collapse(2)
  for (int j = 0; j < N; j++)
    for (int k = 0; k < ROWS; k++) columns[k][j] = k ? k * j : slow(j);

  printf("%ld %ld %ld %ld\n", checksum(a, N), checksum(local, N), checksum(hist, 11),
         checksum(*columns, ROWS * N));
  for (i = 0; i < N; i += 6)
    printf("%s %g %d %ld\n", particles[i - i / 6 % 2].name, particles[i].x, particles[i].hits,
           checksum(rows[i], 50));

#pragma hpdl independent schedule(dynamic)
  for (i = 0; i < N; i++) {
    printf("%d\n", slow(i));
    if (i >= 30 && i % 4 == 3) exit(i);
  }
  return 0;
}
