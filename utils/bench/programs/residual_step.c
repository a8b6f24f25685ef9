#include "residual_step.h"

double step(int n, double (*u)[n], double (*v)[n]) {
  double residual = 0;
#pragma hpdl independent
#pragma omp parallel for reduction(+ : residual)
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) {
      v[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
      residual += (v[i][j] - u[i][j]) * (v[i][j] - u[i][j]);
    }
  for (int i = 1; i < n - 1; i++) {
    v[i][0] = v[i][1];
    v[i][n - 1] = v[i][n - 2];
  }
  for (int j = 0; j < n; j++) {
    v[0][j] = v[1][j];
    v[n - 1][j] = v[n - 2][j];
  }
  return residual;
}
