// `fmax` passes over a NaN without raising an exception.
// FLAGS: -march=native
#include <fenv.h>
#include <math.h>
#include <stdio.h>

enum { N = 61 };
static double u[N][N], v[N][N];

int main(void) {
  double all = 0;
  u[30][7] = NAN;
  for (int t = 0; t < 9; t++) {
    double top = 1;
#pragma hpdl independent
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++) top = fmax(top, v[i][j] = u[i][j] + t);
    all += top;
  }
  printf("%g %d\n", all, fetestexcept(FE_INVALID));
}
