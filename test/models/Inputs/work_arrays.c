// FLAGS: -llapack -lblas
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void dgemv_(), dger_(), dgesv_(), dsyev_();

int main(void) {
  enum { COUNT = 40, N = 6 };
  static double systems[COUNT][N * N], sides[COUNT][N], spectra[COUNT][N], spread[N * N];
  int n = N, one = 1, room = 10 * N, pivots[N], info;
  double unit = 1, zero = 0, product[N], copy[N * N], *work = malloc(room * sizeof *work);
#pragma hpdl independent
  for (int k = 0; k < COUNT; k++)
    for (int c = 0; c < N * N; c++) systems[k][c] = (c + k) % 5 + 30 * (c % (N + 1) == 0), sides[k][c % N] = c - k;
#pragma hpdl independent
  for (int k = 0; k < COUNT; k++) {
    dgemv_("N", &n, &n, &unit, systems[k], &n, sides[k], &one, &zero, product, &one, 1);
    dger_(&n, &n, &unit, product, &one, sides[k], &one, spread, &n);
    memcpy(copy, systems[k], sizeof copy);
    dsyev_("N", "U", &n, copy, &n, spectra[k], work, &room, &info, 1, 1);
    dgesv_(&n, &one, systems[k], &n, pivots, sides[k], &n, &info);
    if (info) abort();
  }
  free(work);
  for (int k = 0; k < COUNT; k++) printf("%.17g %.17g %g\n", spectra[k][1], sides[k][2], spread[k % (N * N)]);
  printf("%g %d\n", product[3], info);
}
