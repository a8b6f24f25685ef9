// RUN: %cc %with-runtime && %t > %t.serial
// RUN: %mpirun -np 3 %t | diff %t.serial -
// RUN: env HPDL_CLOSE=eager %mpirun -np 7 %t | diff %t.serial -
#include "by_hand.h"

static long table[5000];

/// The caller's array is in no footprint, so its extent is not known.
static void fillUnknown(long *p, long *alias, int shared) {
  INDEPENDENT(50, "pointer p\npointer q\n", "write 8 at p, 16*i must\nupdate sum i64 at q, 16*i must\n", p, alias) {
    p[2 * i] = i;
    alias[2 * i] += i;
    if (loop.shared != shared) abort();
  }
  INDEPENDENT(50, "pointer p\n", "write 8 at p, 8*i\n", p) {
    if (i % 3) p[i] += table[i];
    if (loop.shared) abort();
  }
}

static void rows(long count, long length, int oneBlock) {
  long **u = malloc(count * sizeof *u), *pool = calloc(count * length, sizeof *pool), total = 0;
  for (long i = 0; i < count; i++) u[i] = oneBlock ? pool + i * length : calloc(length, sizeof **u);
  for (int pass = 0; pass < 3; pass++) {
    if (pass == 1) hpdl_touch("decompose" HERE "pointer u\nspread at u, 0\naxis ?, 8 cyclic 2 rows 0\naxis ?, 8 whole\n", u);
    if (pass == 2) hpdl_touch("decompose" HERE "pointer u\nspread at u, 0\naxis ?, 8 block rows 0\naxis ?, 8 block\n", u);
    INDEPENDENT(count, "pointer u\nint n\n", "update sum i64 at load_pointer(u, 8*i), 8*range(0, n - 1, 1)\n", u, length)
    for (long j = 0; j < length; j++) u[i][j] += i * j + pass;
    INDEPENDENT(count - 1, "pointer u\nobject tally\n", "read 8 at load_pointer(u, 8*i + 8*range(0, 1, 1)), 8*?\nreduce sum i64 at tally, 0\n",
                u, &total, (long)sizeof total)
    total += u[i][i % length] * u[i + 1][1];
  }
  hpdl_close();
  printf("rows %ld %lu\n", total, checksum(u[count / 2], length));
}

/// The same addresses and arguments come back with other contents, which a cached plan must notice.
static void steer(void) {
  struct {
    long *data, shift;
  } view;
  for (int round = 0; round < 6; round++) {
    view.data = calloc(round < 4 ? 1000 : 1100, sizeof(long));
    view.shift = round % 2 * 300;
    INDEPENDENT(700, "pointer v\n", "write 8 at load_pointer(v, 0), 8*(i + load_i64(v, 8))\n", &view)
    view.data[i + view.shift] = i + round;
    hpdl_close();
    if (round == 5) view.data = realloc(view.data, 100000);
    printf("view %lu\n", checksum(view.data, 1000));
    free(view.data);
  }
}

int main(void) {
  long local[100] = {0}, leftovers[300] __attribute__((cleanup(hpdl_forget)));
  for (int k = 0; k < 300; k++) ((volatile long *)leftovers)[k] = (long)&leftovers[k] >> 12 & 3;

  int shared = 0;
  INDEPENDENT(5000, "static t\n", "write 8 at t, 8*i must\n", table, (long)sizeof table) {
    table[i] = i * 7 % 300;
    shared = loop.shared;
  }
  INDEPENDENT(300, "static t\nstack a\n", "read 8 at t, 8*i\nwrite 8 at a, 8*load_i64(t, 8*i)\n", table, (long)sizeof table,
              leftovers, (long)sizeof leftovers)
  leftovers[table[i]] = i % 4;

  // The footprint's own load is of a value that another rank holds.
  hpdl_touch("plain" HERE "static t\nread 8 at t, 8*(4000 + load_i64(t, 8*2999))\n", table, (long)sizeof table);
  printf("indirect %ld\n", table[4000 + table[2999]]);

  fillUnknown(local, local + 1, shared);
  hpdl_close();
  printf("%lu %lu %lu\n", checksum(local, 100), checksum(leftovers, 300), checksum(table, 5000));
  rows(37, 50, 0);
  rows(37, 50, 1);
  rows(90, 3, 0);
  steer();
}
