// Only the runtime can see what stands in the way here.
// SHARED: no
// RUN: %compare --ranks 3 %s
// RUN: %hpdlcxx %s -o %t && env HPDL_PRINT_PLANS=1 %mpirun -np 2 %t 2>&1 | grep 'rank 0: \(serial\|pipeline\|scan\)' \
// RUN:   | FileCheck %s
#include "Inputs/grids.h"
#include <vector>

enum { N = 200 };
static unsigned a[N * N], b[N * N];

static void add(unsigned *to, const unsigned *from) {
#pragma hpdl ordered
  for (int i = 0; i < N - 2; i++)
    for (int j = 0; j < N; j++) to[i * N + j] += 3 * from[i * N + j];
}

static void sweep(unsigned **row) {
#pragma hpdl ordered
  for (int i = 1; i < N; i++)
    for (int j = 0; j < N; j++) row[i][j] += 3 * row[i - 1][j];
}

static void sumUp(unsigned *sum) {
#pragma hpdl ordered
  for (int i = 1; i < N; i++)
    for (int j = 0; j < N; j++) *sum += b[i * N + j] += b[(i - 1) * N + j] + a[i * N + j];
}

static int choose(unsigned *to, const unsigned *from) {
  int n = 0;
#pragma hpdl ordered
  for (int i = 0; i < N; i++)
    if (from[i] % 3 != 0) to[n++] = from[i] + 1;
  return n;
}

static void offsets(unsigned *start, const unsigned *count) {
  unsigned n = 0;
#pragma hpdl ordered
  for (int i = 0; i < N; i++) {
    start[i] = n;
    n += count[i] % 5 + 1;
  }
}

int main() {
  fill(a, N * N, 1), fill(b, N * N, 2);
  // CHECK: serial, since 'from[i * N + j]' reaches too far along another row for a pipeline
  add(a + N / 2, a);

  // CHECK-NEXT: serial, since 'row[i{{.*}}][j]' may meet another access
  unsigned **row = new unsigned *[N];
  for (int i = 0; i < N; i++) row[i] = a + i % 150 * N;
  sweep(row);

  // CHECK-NEXT: serial, since '*sum' may meet another access
  sumUp(a + 150 * N);

  // CHECK-NEXT: serial, since 'to[n++]' may meet another access
  printf("%d\n", choose(a + 5, a));

  // CHECK-NEXT: serial, since 'start[i]' may meet another access
  offsets(b, b);

  // CHECK-NEXT: serial, since 'a[i * N]' is read before the inner loop
#pragma hpdl ordered
  for (int i = 1; i < N; i++) {
    const unsigned pivot = a[i * N];
    for (int j = 0; j < 10; j++) a[i * N + j] += pivot * a[(i - 1) * N + j];
  }

  // CHECK-NEXT: serial, since 'a[n++]' may meet another access
  int n = 1;
#pragma hpdl ordered
  for (int i = 0; i < N; i++)
    if (a[i] % 8 != 0) a[n++] = a[i] + 1;

  // A failed allocation would have to leave the iterations before it done, and those after it undone.
  // CHECK-NEXT: serial, since its input or output needs the iterations in order
  try {
#pragma hpdl ordered
    for (int i = 1; i < N; i++)
      for (int j = 0; j < N; j++) {
        const std::vector<unsigned> copies(i == 150 && j == 9 ? size_t(1) << 50 : 2, b[(i - 1) * N + j]);
        b[i * N + j] += copies[j % 2];
      }
  } catch (const std::exception &) {
    puts("caught");
  }
  show("a", a, sizeof a), show("b", b, sizeof b);
}
