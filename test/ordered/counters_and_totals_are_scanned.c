// EACH: 5003 40 3 0
// RUN: %compare --ranks 2,5 %s
#include "Inputs/grids.h"

enum { MOST = 5003 };
static int n;
static unsigned *a;
static int kept[MOST + 1], found_so_far;

static void totals_in_arrays(void) {
  long *start = malloc((n + 1) * sizeof *start);
  unsigned char *bytes = calloc(n + 1, 1);
  start[0] = -5;
#pragma hpdl ordered
  for (int i = 0; i < n; i++) start[i + 1] = a[i] % 9 + start[i] - 3;
#pragma hpdl ordered
  for (int i = 1; i < n; i++) a[i] += a[i - 1];
#pragma hpdl ordered
  for (int i = n - 1; i >= 0; i--) bytes[i] = bytes[i + 1] + a[i];
#pragma hpdl ordered
  for (int i = 2; i < n; i += 2) a[i] = a[i] + a[i - 2];
  show("start", start, (n + 1) * sizeof *start), show("bytes", bytes, n), show("a", a, 4L * n);
}

static void totals_in_variables(void) {
  unsigned sum = 7, most = 0;
  short narrow = 0;
  long check = 0;
#pragma hpdl ordered
  for (int i = 0; i < n; i++) {
    const unsigned here = a[i];
    a[i] = sum;
    sum = sum + here;
    kept[i] = (narrow -= here % 1000) / 3;
    check += sum % 11;
    if (here > most) most = here;
  }
  printf("%u %d %ld %u\n", sum, narrow, check, most);
  show("a", a, 4L * n), show("kept", kept, sizeof kept);
}

static void counters(void) {
  int odd = 0, even = 2, pairs = -1;
  unsigned *odds = calloc(n + 1, sizeof *odds), *evens = calloc(2 * n + 3, sizeof *evens);
  struct Pair {
    int at, unset;
    double value;
  } *pair = calloc(n + 1, sizeof *pair);
  fill(evens, 2 * n + 3, 5);
#pragma hpdl ordered
  for (int i = 0; i < n; i++)
    if (a[i] & 1) {
      odds[odd++] = a[i];
    } else {
      evens[even++] = i;
      if (a[i] & 2) evens[even] = even;
      even++;
    }
#pragma hpdl ordered
  for (int i = n - 1; i >= 0; i--) {
    if (a[i] % 5 != 0) continue;
    const int k = ++pairs;
    pair[k].value = a[i] / 8.0;
    pair[k].at = i;
  }
  for (int round = 2; round < 5; round++) {
    found_so_far = 0;
#pragma hpdl ordered
    for (int i = 0; i < n; i++)
      if (a[i] % round == 0 && i < n / round) kept[found_so_far++] = i;
    printf("%d %d\n", found_so_far, kept[found_so_far / 2]);
  }
  printf("%d %d %d\n", odd, even, pairs);
  show("odds", odds, 4L * n), show("evens", evens, 4L * (2 * n + 3)), show("pairs", pair, n * sizeof *pair);
  show("kept", kept, sizeof kept);
}

static void sparse_rows(void) {
  int *start = calloc(n + 1, sizeof *start), *column = calloc(7 * n + 1, sizeof *column), count = 0;
  float *points = calloc(21 * n + 1, sizeof *points);
#pragma hpdl ordered
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < 7; j++)
      if (a[i] >> j & 1) {
        column[count] = j;
        for (int k = 0; k < 3; k++) points[3 * count + k] = i + k;
        count++;
      }
    start[i + 1] = count;
  }
  show("start", start, 4L * (n + 1)), show("column", column, 28L * n), show("points", points, 84L * n);
}

struct List {
  int items[MOST], count;
};

static void collect(struct List *list, int *few, size_t *count) {
#pragma hpdl ordered
  for (int i = 0; i < n; i++)
    if (a[i] % 3 == 0) list->items[list->count++] = i;
#pragma hpdl ordered
  for (int i = 0; i < n; i++)
    if (i % 500 == 2) few[(*count)++] = a[i];
}

static void in_place(void) {
  int left = 0;
#pragma hpdl ordered
  for (int i = 0; i < n; i++)
    if (a[i] % 3 != 0) a[left++] = a[i];
  printf("%d\n", left);
  show("a", a, 4L * n);
}

int main(int argc, char **argv) {
  static struct List list;
  static int few[12];
  size_t count = 1;
  n = atoi(argv[argc - 1]);
  a = malloc(4 * n + 4);
  fill(a, n, 3);
  totals_in_arrays();
  totals_in_variables();
  counters();
  sparse_rows();
  collect(&list, few, &count);
  printf("%d %zu\n", list.count, count);
  show("list", &list, sizeof list), show("few", few, sizeof few);
  in_place();
}
