// RUN: %compare %s --ranks 2,3,7
// One gather of an array would be 1.4e6 bytes.
// MAX-BYTES: 6e5
#include <stdio.h>
#include <stdlib.h>

enum { NY = 301, NX = 200 };
typedef unsigned long word;
#define AT(a, i, j) a[(i) * nx + (j)]

static const int di[4] = {-1, 0, 1, 0}, dj[4] = {0, 1, 0, -1};
static int reach[2] = {-2, 2};

static int wrap(int i, int n) {
  if (i < 0) return i + n;
  if (i >= n) return i - n;
  return i;
}
static inline int mirror(int i, int n) { return i < 0 ? -i : i >= n ? 2 * n - 2 - i : i; }

static void report(const char *name, const word *v, int n) {
  word sum = 0;
#pragma hpdl independent
  for (const word *p = v; p != v + n; p++) sum += *p * (word)(p - v + 1);
  printf("%s %lu\n", name, sum);
}

int main(int argc, char **argv) {
  int ny = NY + argc - 1, nx = NX;
  word *u = malloc(sizeof(word) * ny * nx), *v = calloc(ny * nx, sizeof(word));
  (void)argv;
#pragma hpdl decompose u[ny][nx](block, *), v[ny][nx](block, *)
#pragma hpdl independent
  for (int k = 0; k < ny * nx; k++) u[k] = k * 2654435761u % 1009;

#pragma hpdl independent
  for (int i = 0; i < ny; i++)
    for (int j = 0; j < nx; j++) AT(v, i, j) = AT(u, wrap(i - 1, ny), j) + 3 * AT(u, wrap(i + 1, ny), wrap(j + 1, nx));
  report("wrapped", v, ny * nx);

#pragma hpdl independent
  for (unsigned i = 0; i < (unsigned)ny; i++) {
    unsigned up = i == 0 ? ny - 1 : i - 1;
    for (unsigned j = nx; j-- > 0;) AT(v, i, j) += AT(u, up, j) + AT(u, mirror(i + 2, ny), j);
  }
  report("mirrored", v, ny * nx);

#pragma hpdl independent
  for (int i = 2; i < ny - 2; i++)
    for (int j = 1; j < nx - 1; j++) {
      for (int d = 0; d < 4; d++) AT(v, i, j) += d * AT(u, i + di[d], j + dj[d]);
      for (int d = 0; d < 2; d++) AT(v, i, j) ^= AT(u, i + reach[d], j);
    }
  report("tables", v, ny * nx);

#pragma hpdl independent
  for (int i = 1; i < ny - 1; i++) {
    const word *above = u + (i - 1) * nx, *below = above + 2 * nx;
    word *out = &AT(v, i, 0);
    int left = nx;
    while (left--) *out++ += *above++ - *below++;
  }
  report("running pointers", v, ny * nx);

#pragma hpdl independent
  for (int i = 1; i < ny - 1; i++) {
    const word *rows[3] = {&AT(u, i - 1, 0), &AT(u, i, 0), &AT(u, i + 1, 0)};
    int at = i * nx;
    for (int j = 0; j < nx; j++, at++)
      for (int r = 0; r < 3; r++) v[at] += r * rows[r][j];
  }
  report("row pointers", v, ny * nx);

  for (int colour = 0; colour < 2; colour++) {
#pragma hpdl independent
    for (int i = 1; i < ny - 1; i++)
      for (int j = 1 + (i + colour) % 2; j < nx - 1; j += 2) AT(v, i, j) += AT(v, i - 1, j) + AT(v, i + 1, j);
  }
  report("red and black", v, ny * nx);

#pragma hpdl independent
  for (long k = nx; k < (long)(ny - 1) * nx; k++) {
    long y = k / nx, x = k % nx;
    v[k] += u[(y + 1) * nx + x] + u[(y - 1) * nx + (x + 1) % nx];
  }
  report("flattened", v, ny * nx);

#pragma hpdl independent
  for (int i = 0; i < ny; i++) {
    if (i == 0)
      for (int j = 0; j < nx; j++) AT(v, 0, j) = AT(u, 1, j);
    switch (i % 3) {
    case 0: AT(v, i, 3) = 7; break;
    case 1: if (AT(u, i, 0) % 2) goto done; /* fall through */
    default: AT(v, i, 4)++;
    }
    AT(v, i, 5) += 2;
  done:;
  }
  report("branches", v, ny * nx);
  return 0;
}
