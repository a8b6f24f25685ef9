// RUN: %compare %s --ranks 2,3
// RUN: %cxx %s -o %t.serial && %t.serial twice > %t.expected && %hpdlcxx %s -o %t
// RUN: env HPDL_SHARE=always %mpirun -np 3 %t twice | diff - %t.expected
// EACH: sorted neighbours
// MAX-BYTES: 2e6
// To fetch the arrays that the loop over neighbours does not read would take over 40 MB.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

/// Rows of uneven lengths in one pool, some of them empty.
static void changeRows(bool oneIsListedTwice) {
  const int n = 3001;
  int *pool = new int[7 * n], **rows = new int *[n + 1], *lengths = new int[n];
  for (int k = 0; k < 7 * n; k++) pool[k] = k * 37 % 101;
  rows[0] = pool;
  for (int i = 0; i < n; i++) rows[i + 1] = rows[i] + (lengths[i] = i * i % 7);
#pragma hpdl independent
  for (int i = 0; i < n; i++) std::sort(rows[i], rows[i + 1]);
  if (oneIsListedTwice) rows[1200] = rows[3], lengths[1200] = lengths[3];
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    for (int k = 0; k < lengths[i]; k++) rows[i][k] = 3 * rows[i][k] + i;
  unsigned long hash = 0;
  for (int k = 0; k < 7 * n; k++) hash = 31 * hash + pool[k];
  std::printf("%lu\n", hash);
}

/// The table is too long to be read, but leads only to small blocks. One of those is spread.
static void followNeighbours() {
  const int n = 100003;
  int **neighbours = new int *[n], *special = new int[999];
  for (int i = 0; i < n; i++) neighbours[i] = i % 50 ? new int[2]{i / 2, i % 5} : nullptr;
  neighbours[7] = special + 900, neighbours[n - 2] = special + 3;
  long *a = new long[n], *b = new long[n], *c = new long[n], *d = new long[n], *e = new long[n], *f = new long[n], sum = 0;
  for (int step = 0; step < 3; step++) {
#pragma hpdl independent
    for (int i = 0; i < 999; i++) special[i] = i + step;
#pragma hpdl independent
    for (int i = 0; i < n; i++) a[i] = b[i] = c[i] = d[i] = e[i] = f[i] = i + step;
#pragma hpdl independent
    for (int i = 0; i < n; i++) sum += neighbours[i] ? neighbours[i][i % 2] * a[i] : 0;
  }
  std::printf("%ld\n", sum);
}

int main(int, char **argv) {
  if (!std::strcmp(argv[1], "neighbours"))
    followNeighbours();
  else
    changeRows(!std::strcmp(argv[1], "twice"));
}
