// Each write seems to be of an iteration's own element, and builds on the old value.
// RUN: %compare %s --ranks 2,3
// RUN: %hpdlc %s -o %t && env HPDL_PRINT_PLANS=1 %mpirun -np 2 %t apart > %t.log 2>&1
// RUN: FileCheck %s --implicit-check-not serial --implicit-check-not doubt < %t.log
// CHECK: apart
#include <stdio.h>

enum { N = 3000 };
static long a[N], b[N];

static void fill(void) {
#pragma hpdl independent
  for (int i = 0; i < N; i++) a[i] = (i * 7919L + 13) % 1009, b[i] = i % 17;
}

static void show(const char *what) {
  unsigned long digest = 0;
  for (int i = 0; i < N; i++) digest = digest * 31 + a[i] * 1009 + b[i];
  printf("%s %lx\n", what, digest);
  fill();
}

static long add(long x, long y) { return x + y; }

static void flux(long *left, long *right) {
#pragma hpdl independent
  for (int i = 0; i < N - 1; i++) {
    left[i] -= i;
    right[i] += i;
  }
}

static void windows(int hop, int length) {
#pragma hpdl independent
  for (int i = 0; i < 100; i++)
    for (int k = 0; k < length; k++) b[hop * i + k] = add(b[hop * i + k], a[i]);
}

static void both(long *first, long *second) {
#pragma hpdl tasks
  {
#pragma hpdl task
    for (int k = 0; k < 100; k++) first[k] += k;
#pragma hpdl task
    for (int k = 0; k < 100; k++) second[k] += 2;
  }
}

static void rows(int same) {
  long *table[30];
  for (int k = 0; k < 30; k++) table[k] = b + 100 * (k == 14 ? same : k);
#pragma hpdl independent
  for (int i = 0; i < 30; i++)
    for (int j = 0; j < 100; j++) table[i][j] = add(table[i][j], i);
}

static void wrapped(long *own, long *opposite) {
#pragma hpdl independent
  for (int i = 0; i < N; i++) {
    own[i] += 1;
    opposite[(i + N / 2) % N] -= i;
  }
}

int main(int argc, char **argv) {
  fill();
  flux(a, b), windows(20, 20), both(a, a + 100), rows(14), wrapped(a, b);
  show("apart");
  if (argc > 1) return 0;
  flux(a, a + 1), windows(10, 20), both(b, b + 50), rows(2), wrapped(a, a);
#pragma hpdl independent
  for (int i = 1; i < 40; i++)
    for (int j = -i; j < 70; j++) b[i * 70 + j] += i;
  show("meeting");
}
