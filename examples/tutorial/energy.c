#include "energy.h"

double energy(int n, double u[n][n]) {
  double total = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) total += u[i][j];
  return total;
}
