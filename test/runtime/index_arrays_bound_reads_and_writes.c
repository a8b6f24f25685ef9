// RUN: %compare %s --ranks 3
// EACH: mesh slots rows ragged neighbours probes changing drifting chunks
// MAX-BYTES: 4e5
// Each case has arrays of a megabyte or so, and ten steps in which only their edges need to move.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 211, N = SIDE * SIDE, NODES = (SIDE + 1) * (SIDE + 1), STEPS = 10 };

static long *numbers(int n) {
  long *a = malloc(n * sizeof *a);
#pragma hpdl independent
  for (int i = 0; i < n; i++) a[i] = i * 7 % 19;
  return a;
}

static void print(const long *a, int n) {
  unsigned long sum = 0;
#pragma hpdl independent
  for (int i = 0; i < n; i++) sum += (unsigned long)a[i] * (i % 101 + 1);
  printf("%lu\n", sum);
}

static void mesh(void) {
  int *corner = malloc(4 * N * sizeof *corner);
  for (int e = 0; e < N; e++)
    for (int c = 0; c < 4; c++) corner[4 * e + c] = (e / SIDE + c / 2) * (SIDE + 1) + e % SIDE + c % 2;
  long *height = numbers(NODES), *force = numbers(NODES);
  for (int t = 0; t < STEPS; t++) {
#pragma hpdl independent
    for (int e = 0; e < N; e++)
      for (int c = 0; c < 4; c++) force[corner[4 * e + c]] += height[corner[4 * e + 3 - c]];
#pragma hpdl independent
    for (int n = 0; n < NODES; n++) height[n] = force[n] % 23;
  }
  print(height, NODES);
}

static void slots(void) {
  enum { CELLS = 3001, SLOTS = 32 };
  int *count = malloc(CELLS * sizeof *count);
  for (int c = 0; c < CELLS; c++) count[c] = c * c % (SLOTS + 1);
  long *x = numbers(CELLS * SLOTS);
  for (int t = 0; t < STEPS; t++) {
#pragma hpdl independent
    for (int c = 0; c < CELLS; c++)
      for (int k = 0; k < count[c]; k++) x[c * SLOTS + k] = (x[c * SLOTS + k] * 3 + k) % 1009;
  }
  print(x, CELLS * SLOTS);
}

static void rows(void) {
  long *a = numbers(3 * N), *b = numbers(3 * N), **p = malloc(N * sizeof *p), **q = malloc(N * sizeof *q);
  for (int i = 0; i < N; i++) p[i] = a + 3 * i, q[i] = b + 3 * i;
  for (int t = 0; t < STEPS; t++) {
#pragma hpdl independent
    for (int i = 1; i < N - 1; i++)
      for (int k = 0; k < 3; k++) q[i][k] = (q[i][k] + p[i - 1][k] + p[i + 1][2 - k]) % 1009;
    long **old = p;
    p = q, q = old;
  }
  print(a, 3 * N);
}

static void ragged(void) {
  int *length = calloc(N, sizeof *length), **columns = malloc(N * sizeof *columns), *next = malloc(3 * N * sizeof *next);
  for (int i = 0; i < N; i++) {
    columns[i] = i % 50 == 7 ? NULL : next;
    for (int j = i - SIDE; columns[i] && j <= i + SIDE; j += SIDE)
      if (j >= 0 && j < N) *next++ = j, length[i]++;
  }
  long *x = numbers(N), *y = numbers(N);
  for (int t = 0; t < STEPS; t++) {
#pragma hpdl independent
    for (int i = 0; i < N; i++) {
      long sum = i;
      for (int k = 0; k < length[i]; k++) sum += x[columns[i][k]];
      y[i] = sum % 1009;
    }
    long *old = x;
    x = y, y = old;
  }
  print(x, N);
}

static void neighbours(void) {
  enum { ROWS = 97, COLUMNS = 1103 };
  int *left = malloc(COLUMNS * sizeof *left);
  for (int x = 0; x < COLUMNS; x++) left[x] = (x + COLUMNS - 1) % COLUMNS;
  long *a = numbers(ROWS * COLUMNS), *b = numbers(ROWS * COLUMNS);
  for (int t = 0; t < 3; t++) {
#pragma hpdl independent
    for (int y = 0; y < ROWS; y++)
      for (int x = 0; x < COLUMNS; x++) b[y * COLUMNS + x] = a[y * COLUMNS + left[x]] + y;
    long *old = a;
    a = b, b = old;
  }
  print(a, ROWS * COLUMNS);
}

static void probes(void) {
  long *a = numbers(N), sum = 0;
  for (int t = 0; t < STEPS; t++) {
#pragma hpdl independent
    for (int i = 0; i < N; i++) a[i] = (a[i] * 5 + t) % 1009;
#pragma hpdl independent
    for (int p = 0; p < 100; p++) sum += a[37 * p % SIDE * SIDE + 11 * p % SIDE];
  }
  printf("%ld\n", sum);
}

// The indices change in plain code, in another loop, and in the loop that uses them.
static void changing(void) {
  enum { M = 701 };
  int *to = malloc(M * sizeof *to);
  for (int i = 0; i < M; i++) to[i] = i;
  long *a = numbers(M);
  for (int t = 0; t < 4; t++) {
#pragma hpdl independent
    for (int i = 0; i < M; i++) a[to[i]] = i + t;
    print(a, M);
    const int first = to[t];
    to[t] = to[M - 1 - t], to[M - 1 - t] = first;
    if (t == 1) {
#pragma hpdl independent
      for (int i = 0; i < M; i++) to[i] = M - 1 - to[i];
    }
  }
#pragma hpdl independent
  for (int i = 0; i < M; i++) {
    to[i] = (to[i] + M / 2) % M;
    a[to[i]] = -i;
  }
  print(a, M);
}

// Counts change in every step, and only now and then enough to matter.
static void drifting(void) {
  enum { CELLS = 601, SLOTS = 8 };
  int *count = malloc(CELLS * sizeof *count);
  long *a = numbers((CELLS + 9) * SLOTS), *b = numbers(CELLS * SLOTS);
  for (int t = 0; t < 12; t++) {
    for (int c = 0; c < CELLS; c++) count[c] = (c * c + t) % 5 + (t % 4 == 3 ? 60 : 0);
#pragma hpdl independent
    for (int c = 0; c < CELLS; c++)
      for (int k = 0; k < count[c]; k++) b[c * SLOTS] += a[c * SLOTS + k];
#pragma hpdl independent
    for (int i = 0; i < CELLS * SLOTS; i++) a[i] = (a[i] + b[i] + t) % 1009;
  }
  print(b, CELLS * SLOTS);
}

// Each iteration clears, sums and scales the zones of one chunk, whose bounds come from tables.
static void chunks(void) {
  enum { CHUNKS = 1301, SIDES = 4 * N };
  int *zone = malloc((SIDES + 1) * sizeof *zone), *first = malloc((CHUNKS + 1) * sizeof *first);
  for (int s = 0; s <= SIDES; s++) zone[s] = s / 4;
  for (int c = 0; c <= CHUNKS; c++) first[c] = 4 * (int)((long)N * c / CHUNKS);
  long *side = numbers(SIDES), *total = numbers(N);
  for (int t = 0; t < STEPS; t++) {
#pragma hpdl independent
    for (int c = 0; c < CHUNKS; c++) {
      const int from = zone[first[c]], to = zone[first[c + 1]];
      memset(total + from, 0, (to - from) * sizeof *total);
      for (int s = first[c]; s < first[c + 1]; s++) total[zone[s]] += side[s] + t;
      for (int z = from; z < to; z++) total[z] *= 3;
    }
  }
  print(total, N);
}

int main(int argc, char **argv) {
  if (!strcmp(argv[argc - 1], "mesh")) mesh();
  if (!strcmp(argv[argc - 1], "slots")) slots();
  if (!strcmp(argv[argc - 1], "rows")) rows();
  if (!strcmp(argv[argc - 1], "ragged")) ragged();
  if (!strcmp(argv[argc - 1], "neighbours")) neighbours();
  if (!strcmp(argv[argc - 1], "probes")) probes();
  if (!strcmp(argv[argc - 1], "changing")) changing();
  if (!strcmp(argv[argc - 1], "drifting")) drifting();
  if (!strcmp(argv[argc - 1], "chunks")) chunks();
}
