// RUN: %compare %s --ranks 3
// RUN: %hpdlc++ %s -o %t
// RUN: env HPDL_SHARE=random:3 %mpirun -np 2 %t > %t.random
// RUN: %t | diff - %t.random
// RUN: env HPDL_TILES=4x3 %mpirun -np 2 %t | diff - %t.random
// RUN: env HPDL_PRINT_PLANS=1 %mpirun -np 2 %t cube 2>&1 | FileCheck %s
// A plane of the cube is part of one array, and not an array for each row.
// CHECK: receives {{[0-9]+}} bytes in {{[0-9]+}} runs
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

const int N = 67, M = 45;
static unsigned long digest;

static void see(double value) { digest = digest * 31 + (long)value; }
static void report(const char *name) { printf("%s %lu\n", name, digest); }
static void seeRows(double **a, int first = 0) {
  for (int i = 0; i < N; i++)
    for (int j = first; j < first + M; j++) see(a[i][j]);
}
static double **matrix() {
  double **a = (double **)malloc(N * sizeof *a);
  for (int i = 0; i < N; i++) a[i] = (double *)calloc(M, sizeof **a);
  return a;
}
static void fill(double **a, int seed) {
#pragma hpdl independent
  for (int i = 0; i < N; i++)
    for (int j = 0; j < M; j++) a[i][j] = (i * 7 + j * 3 + seed) % 23;
}
static void smooth(double **to, double **from) {
#pragma hpdl independent
  for (int i = 0; i < N; i++)
    for (int j = 0; j < M; j++)
      to[i][j] = from[i][j] + (i > 0 ? from[i - 1][j] : 1) + (i < N - 1 ? from[i + 1][M - 1 - j] : 2);
}

// The tables have the size of the rows, and so lie among them.
static void cube() {
  const int n = 33;
  double ***u = (double ***)malloc(n * sizeof *u), ***v = (double ***)malloc(n * sizeof *v);
  for (int k = 0; k < n; k++) {
    u[k] = (double **)malloc(n * sizeof **u), v[k] = (double **)malloc(n * sizeof **v);
    for (int j = 0; j < n; j++) u[k][j] = (double *)calloc(n, 8), v[k][j] = (double *)calloc(n, 8);
  }
  for (int step = 0; step < 3; step++, std::swap(u, v)) {
#pragma hpdl independent
    for (int k = 1; k < n - 1; k++)
      for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++) v[k][j][i] = u[k - 1][j][i] + u[k + 1][(j + 1) % n][i] + k + 2 * j + i;
#pragma hpdl independent
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++) v[0][j][i] = v[n - 2][j][i];
    see(v[n / 2][3][4]);
  }
  for (int k = 0; k < n; k++)
    for (int j = 0; j < n; j++) see(u[k][j][(k + j) % n]);
  report("cube");
}

// What lies between the rows holds addresses that differ between ranks.
static void strangers() {
  double **a = (double **)malloc(N * sizeof *a);
  FILE ***streams = (FILE ***)malloc(N * sizeof *streams);
  int *places = (int *)malloc(N * sizeof *places);
  for (int i = 0; i < N; i++) {
    a[i] = (double *)calloc(M, 8), streams[i] = (FILE **)malloc(M * 8), places[i] = i * 13 % M;
    for (int j = 0; j < M; j++) streams[i][j] = stdout;
  }
  fill(a, 1);
#pragma hpdl independent
  for (int i = 0; i < N; i++) a[i][places[i]] += 5;
  double *row = a[N / 2];
#pragma hpdl independent
  for (int i = 0; i < N; i++) row[places[i]] += i;
#pragma hpdl independent
  for (int i = 0; i < N; i++)
    for (int j = 0; j < 3 * M; j++)
      if (j < places[i]) a[i][j] += j;
  seeRows(a);
  for (int i = 0; i < N; i++)
    for (int j = 0; j < M; j++) see(streams[i][j] == stdout);
  report("strangers");
}

static void swappedAndFreed() {
  for (int round = 0; round < 3; round++) {
    double **a = matrix(), **b = matrix();
    fill(a, round);
    smooth(b, a);
    std::swap(b[1], b[N - 2 - round]);
    smooth(a, b);
    a[N - 1] = (double *)realloc(a[N - 1], 40 * M * 8);
    smooth(b, a);
    seeRows(b);
    // The last rows outlive the others.
    for (int i = 0; i < N - 9; i++) free(b[i]);
#pragma hpdl independent
    for (int i = N - 9; i < N; i++) a[i][0] = b[i][1] += 1;
    seeRows(a);
    for (int i = 0; i < N; i++) free(a[i]), free(i < N - 9 ? nullptr : b[i]);
    free(a), free(b);
  }
  report("swapped and freed");
}

static void countedFromOne() {
  double **a = (double **)malloc(N * sizeof *a);
  for (int i = 0; i < N; i++) a[i] = (double *)calloc(M, 8) - 1;
  for (int step = 0; step < 2; step++) {
#pragma hpdl independent
    for (int i = 0; i < N; i++)
      for (int j = 1; j <= M; j++) a[i][j] += i + j;
  }
  seeRows(a, 1);
  report("counted from 1");
}

static void elimination() {
  double **a = (double **)malloc(N * sizeof *a), **l = (double **)malloc(N * sizeof *l);
  for (int i = 0; i < N; i++) a[i] = (double *)calloc(N, 8), l[i] = (double *)calloc(N, 8);
  fill(a, 2);
  for (int k = 0; k < N - 1; k++) {
#pragma hpdl independent schedule(cyclic)
    for (int i = k + 1; i < N; i++) {
      l[i][k] = (long)a[i][k] % 3;
      for (int j = k + 1; j < N; j++) a[i][j] = (long)(a[i][j] + l[i][k] * a[k][j]) % 101;
    }
  }
  seeRows(a), seeRows(l);
  report("elimination");
}

static void vectors() {
  std::vector<std::vector<double>> a(N, std::vector<double>(M)), b = a;
  for (int step = 0; step < 3; step++) {
#pragma hpdl independent
    for (int i = 1; i < N; i++)
      for (size_t j = 0; j < a[i].size(); j++) a[i][j] += b[i - 1][j % M] + i + j;
#pragma hpdl independent
    for (int j = 0; j < M; j++)
      for (int i = 0; i < N; i++) b[i][j] = a[N - 1 - i][j];
    if (step != 1) continue;
#pragma hpdl independent
    for (int i = 0; i < N; i++)
      if (i % 3 == 0) a[i].push_back(i);
  }
  for (const auto &row : a)
    for (double value : row) see(value);
  report("vectors");
}

// Plain code is the first to reach many of the rows, while the steps are being recorded for time tiles.
static void joinedInAStep() {
  static double a[N][M], b[N][M];
  int **weights = (int **)malloc(N * sizeof *weights), sum = 0;
  for (int i = 0; i < N; i++) weights[i] = (int *)calloc(2 * M, 4), weights[i][i % M] = i;
#pragma hpdl independent
  for (int i = 0; i < N; i++)
    for (int j = 0; j < M; j++) a[i][j] = b[i][j] = i + j;
  for (int step = 0; step < 9; step++) {
#pragma hpdl independent
    for (int j = 0; j < M; j++) b[5][j] += weights[5][j];
    for (int i = 0; i < N; i++) sum += weights[i][0];
#pragma hpdl independent
    for (int i = 1; i < N; i++)
      for (int j = 0; j < M; j++) b[i][j] += a[i - 1][j] + step;
  }
  for (int i = 0; i < N; i++) see(b[i][5] + sum);
  report("joined in a step");
}

// The table is just short enough to be read for the whole loop, and seems longer for a part of it.
static void recordsAtTheLimit() {
  const unsigned count = 1024;
  std::vector<long *> records(count);
  for (long *&record : records) record = new long[2]();
#pragma hpdl independent
  for (unsigned i = 0; i < 3; i++)
    for (unsigned k = 0; k < count; k++) *records[(i + k * k * 2654435761u) % count] += i + 1;
  for (const long *record : records) see(*record);
  report("records at the limit");
}

int main(int argc, char **) {
  cube();
  if (argc > 1) return 0;
  strangers();
  swappedAndFreed();
  countedFromOne();
  elimination();
  vectors();
  joinedInAStep();
  recordsAtTheLimit();
}
