// Each product needs a few neighbours, and each change to an index array moves them. To gather x for
// every product would take 1.6e7 bytes.
// MAX-BYTES: 3e6
// RUN: %compare --ranks 2,3 %s
// RUN: grep -v BYTES %s > %t.c && env HPDL_CLOSE=eager %compare --ranks 3 %t.c
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { N = 20011 };
static int fixed[N];
static long x[N], y[N];

static void products(const int *col) {
  for (int step = 0; step < 3; step++) {
#pragma hpdl independent
    for (int i = 0; i < N; i++) x[i] = (y[i] * 3 + i) % 1009;
    long sum = 0;
#pragma hpdl independent
    for (int i = 0; i < N; i++) {
      y[i] = col[i] < 0 ? 1 : x[col[i]];
      sum += y[i] * (i % 17);
    }
    printf("%ld\n", sum);
  }
}

static int near(int i, int distance) { return i + distance < N && i % 7 ? i + distance : -1; }

static void shift(int *col) {
  for (int i = 0; i < N; i++) col[i] = near(i, 200);
}

static void save(int distance) {
  static int values[N];
  for (int i = 0; i < N; i++) values[i] = near(i, distance);
  FILE *file = fopen("indices", "wb");
  fwrite(values, sizeof values, 1, file);
  fclose(file);
}

int main(void) {
  int *col = malloc(N * sizeof *col);
  for (int i = 0; i < N; i++) col[i] = fixed[i] = near(i, 1);
  products(col);

  col[N / 2 - 900] = N / 2 + 900;
  col[N / 3 - 500] = N / 3 + 500;
  products(col);

  void (*volatile unseen)(int *) = shift;
  unseen(col);
  products(col);

  save(400);
  int descriptor = open("indices", O_RDONLY);
  printf("%ld\n", (long)read(descriptor, col, N * sizeof *col));
  close(descriptor);
  products(col);

  save(600);
#pragma hpdl single
  {
    FILE *file = fopen("indices", "rb");
    printf("%zu\n", fread(col, sizeof *col, N, file));
    fclose(file);
  }
  products(col);

  for (int distance = 800; distance <= 1000; distance += 200) {
#pragma hpdl independent
    for (int i = 0; i < N; i++) col[i] = near(i, distance);
    products(col);
  }

  free(col);
  col = malloc(N * sizeof *col);
  for (int i = 0; i < N; i++) col[i] = near(i, 1200);
  products(col);
  free(col);

  // The ends of a static array share their pages with other data.
  products(fixed);
  fixed[0] = N / 2 + 9;
  products(fixed);
  fixed[0] = 0;
  fixed[N - 1] = N / 2 - 9;
  products(fixed);
}
