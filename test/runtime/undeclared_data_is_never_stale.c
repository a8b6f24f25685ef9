// These footprints leave out a read, as a wrong model or a false clause would.
// RUN: %cc %with-runtime && %t > %t.expected
// RUN: env HPDL_PRINT_PLANS=1 %mpirun -np 3 %t 2> %t.plans | diff - %t.expected
// RUN: FileCheck %s < %t.plans
// RUN: not %mpirun -np 3 %t stop 2>&1 | FileCheck %s --check-prefix=STOP
#include "by_hand.h"

enum { N = 30000 };

static void fill(long *a, long factor) {
  INDEPENDENT(N, "pointer a\n", "write 8 at a, 8*i must\n", a) a[i] = factor * i;
}

int main(int count, char **words) {
  (void)words;
  long *a = malloc(N * sizeof *a), *b = calloc(N, sizeof *b);

  // A loop with effects is undone, although data has never been closed.
  fill(a, 2);
  // CHECK: :[[@LINE+1]]: hpdl: rank {{.}}: serial, since it touches spread data that it has not declared
  INDEPENDENT(N, "pointer b\n", "write 8 at b, 8*i\neffects\n", b) {
    b[i] += a[N - 1 - i];
    if (i % 7000 == 0) printf("%ld\n", b[i]);
  }

  // Replicated code fetches it.
  fill(a, 3);
  hpdl_close();
  hpdl_open();
  printf("%ld %ld\n", a[5], a[N - 5]);

  // A loop that cannot be undone is stopped.
  fill(a, 4);
  hpdl_close();
  // STOP: :[[@LINE+1]]: hpdl: this construct must run serially, since it touches spread data
  if (count > 1) INDEPENDENT(N, "pointer b\n", "write 8 at b, 8*i must\n", b) b[i] = a[N - 1 - i];
  hpdl_close();
  printf("%ld\n", b[N / 2]);
}
