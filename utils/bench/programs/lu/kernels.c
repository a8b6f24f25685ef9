#include "kernels.h"

#include "../bench.h"

#include <math.h>

void fill_column(int n, int j, double *column) {
  for (int i = 0; i < n; i++) {
    unsigned bits = (i + 1U) * 2654435761U ^ (j + 1U) * 2246822519U;
    bits = (bits ^ bits >> 15) * 3266489917U;
    column[i] = (bits ^ bits >> 13) / 4294967296.0 - 0.5;
  }
}

double column_checksum(int n, int j, const double *column) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += pattern(i, j) * fabs(column[i]);
  return sum;
}

void factor_panel(int m, int width, double *a, int ld, int *pivot) {
  for (int k = 0; k < width; k++) {
    double *column = a + (long)k * ld;
    int best = k;
    for (int i = k + 1; i < m; i++)
      if (fabs(column[i]) > fabs(column[best])) best = i;
    pivot[k] = best;
    for (long j = 0; j < width; j++) {
      const double kept = a[j * ld + k];
      a[j * ld + k] = a[j * ld + best];
      a[j * ld + best] = kept;
    }
    const double scale = 1 / column[k];
    for (int i = k + 1; i < m; i++) column[i] *= scale;
    for (long j = k + 1; j < width; j++) {
      const double factor = a[j * ld + k];
      for (int i = k + 1; i < m; i++) a[j * ld + i] -= column[i] * factor;
    }
  }
}

void exchange_rows(int width, const int *pivot, int columns, double *a, int ld) {
  for (long j = 0; j < columns; j++)
    for (int k = 0; k < width; k++) {
      const double kept = a[j * ld + k];
      a[j * ld + k] = a[j * ld + pivot[k]];
      a[j * ld + pivot[k]] = kept;
    }
}

void solve_lower(int width, int columns, const double *l, int ldl, double *b, int ld) {
  for (long j = 0; j < columns; j++)
    for (long k = 0; k < width; k++)
      for (long i = k + 1; i < width; i++) b[j * ld + i] -= l[k * ldl + i] * b[j * ld + k];
}

void subtract_product(int m, int width, int columns, const double *l, int ldl, const double *b, double *c,
                      int ld) {
  for (long j = 0; j < columns; j++)
    for (long k = 0; k < width; k++) {
      const double factor = b[j * ld + k];
      for (int i = 0; i < m; i++) c[j * ld + i] -= l[k * ldl + i] * factor;
    }
}
