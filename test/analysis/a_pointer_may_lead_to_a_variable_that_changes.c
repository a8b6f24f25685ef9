// RUN: %compare %s --ranks 2,3
// EXPECT: same-or-error
#include <stdio.h>
#include <stdlib.h>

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

static int cursor;
static const long *row;

int main(void) {
  const int *place = &cursor;
  fill();
  long sum = 0;
  for (int k = 0; k < 29; k++) {
    cursor += 100;
    sum += a[*place];
  }
  printf("%ld\n", sum);
  fill();
#pragma hpdl independent private(cursor)
  for (int i = 0; i < N; i++) {
    cursor = i;
    b[i] = a[N - 1 - *place];
  }
  show("a temporary");

  const long **current = &row;
  row = b;
#pragma hpdl independent private(row)
  for (int i = 0; i < 30; i++) {
    row = a + 100 * (29 - i);
    b[100 * i] = (*current)[3];
  }
  show("a pointer");

  int cursors[2] = {0, 0};
  place = cursors + 1;
  for (int k = 0; k < 29; k++) {
    cursors[k & 1] += 200;
    sum += a[*place];
  }
  printf("%ld\n", sum);

  // Each of these temporaries is read afterwards under another name.
  long *first, *second, *third = calloc(2, sizeof(long));
  second = first = calloc(2, sizeof(long));
#pragma hpdl independent
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < 2; k++) first[k] = third[k] = a[i] + k;
    b[i] = first[i & 1] + third[i & 1];
  }
  const long *moved = realloc(third, 64);
  printf("%ld %ld\n", second[1], moved[1]);

  int index = 0;
  const int *alias = &index;
#pragma hpdl independent
  for (index = 0; index < N; index++) b[index] = a[N - 1 - *alias];
  show("the loop's variable");
}
