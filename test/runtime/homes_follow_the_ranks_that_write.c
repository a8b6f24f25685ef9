// RUN: %compare %s --ranks 3
// EACH: rows columns tiles transposed blocked overwritten stacked history pivoted counted
// MAX-BYTES: 2.5e6
// The matrix is 0.3 MB. To send it home in every step would take from 5 to 50 MB.
#include <stdio.h>
#include <string.h>

enum { N = 203, VARS = 4, STEPS = 40 };
static unsigned long a[N][N], b[N][N];

static void print(const unsigned long *p, int n) {
  unsigned long sum = 0;
#pragma hpdl independent
  for (int i = 0; i < n; i++) sum += p[i] * (i % 101 + 1);
  printf("%lu\n", sum);
}

static void shrink(const char *way) {
  for (int k = 0; k < N - 40; k++)
    if (!strcmp(way, "rows")) {
#pragma hpdl independent
      for (int i = k + 1; i < N; i++)
        for (int j = 0; j < N; j++) a[i][j] = 3 * a[i][j] + a[k][j];
    } else if (!strcmp(way, "columns")) {
#pragma hpdl independent
      for (int j = k + 1; j < N; j++)
        for (int i = 0; i < N; i++) a[i][j] = 3 * a[i][j] + a[i][k];
    } else {
      const int left = N - k - 1;
#pragma hpdl independent
      for (int at = 0; at < left * left; at++) a[k + 1 + at / left][k + 1 + at % left] += a[k][k + 1 + at % left];
    }
}

static void transposed(void) {
  for (int t = 0; t < STEPS; t++) {
#pragma hpdl independent
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++) b[i][j] += a[j][i], a[j][i] += t;
  }
  print(b[0], N * N);
}

static void blocked(int n, int tile) {
  unsigned long *p = a[0], *q = b[0];
  for (int t = 0; t < STEPS; t++) {
#pragma hpdl independent
    for (int i = 0; i < n; i += tile)
      for (int row = i; row < (i + tile < n ? i + tile : n); row++)
        for (int j = 0; j < n; j++) q[row * n + j] += p[j * n + row]++;
  }
  print(q, N * N);
}

static void overwritten(void) {
  for (int t = 0; t < STEPS; t++) {
#pragma hpdl independent
    for (int j = 0; j < N; j++)
      for (int i = 0; i < N; i++) a[i][j] = i * t + j;
    printf("%lu\n", a[t][N - 1 - t]);
#pragma hpdl independent
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++) a[i][j] = i + j * t;
  }
}

static void stacked(void) {
  enum { M = 9973 };
  static unsigned long q[VARS * M], old[VARS * M];
  for (int t = 0; t < STEPS; t++) {
#pragma hpdl independent
    for (int i = 0; i < M; i++) {
      q[i] = old[M + i] + i, q[M + i] = old[2 * M + i] + t;
      q[2 * M + i] = old[3 * M + i] * 3, q[3 * M + i] = old[i];
    }
#pragma hpdl independent collapse(2)
    for (int v = 0; v < VARS; v++)
      for (int i = 0; i < M; i++) q[v * M + i] += v;
#pragma hpdl independent
    for (int k = 0; k < VARS * M; k++) old[k] = q[k];
  }
  print(old, VARS * M);
}

static void history(void) {
  for (int t = 0; t < N - 1; t++) {
#pragma hpdl independent
    for (int i = 1; i < N - 1; i++) b[t + 1][i] = b[t][i - 1] + 3 * b[t][i + 1] + i;
  }
  print(b[0], N * N);
}

// The exchanges of rows to the left of a panel. All iterations use the same pivots.
static void pivoted(void) {
  static int pivot[8];
  for (int k = 0; k < N - 8; k += 2) {
    for (int j = 0; j < 8; j++) pivot[j] = (k * 7 + j * 29) % N;
#pragma hpdl independent
    for (int i = 0; i < k; i++)
      for (int j = 0; j < 8; j++) {
        const unsigned long kept = a[i][k + j];
        a[i][k + j] = a[i][pivot[j]];
        a[i][pivot[j]] = kept;
      }
  }
}

// Only the first half of the cells is worked on, and each has a count of its slots.
static void counted(void) {
  static int count[N];
  for (int i = 0; i < N; i++) count[i] = N - i % 5;
  for (int t = 0; t < STEPS; t++) {
#pragma hpdl independent
    for (int i = 0; i < N / 2; i++)
      for (int j = 0; j < count[i]; j++) a[i][j] = 3 * a[i][j] + t;
  }
}

int main(int argc, char **argv) {
  const char *way = argv[argc - 1];
#pragma hpdl independent
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) a[i][j] = i * 13 + j;
  if (!strcmp(way, "transposed")) transposed();
  else if (!strcmp(way, "blocked")) blocked(N, 8);
  else if (!strcmp(way, "overwritten")) overwritten();
  else if (!strcmp(way, "stacked")) stacked();
  else if (!strcmp(way, "history")) history();
  else if (!strcmp(way, "pivoted")) pivoted();
  else if (!strcmp(way, "counted")) counted();
  else shrink(way);
  print(a[0], N * N);
}
