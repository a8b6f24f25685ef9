#include "matrix.hpp"
#include "slab.h"

static void multiplyRows(const Matrix &a, const double *x, double *y, int begin, int end) {
  for (int i = begin; i < end; i++) {
    double sum = 0;
    for (int k = a.rowStart[i]; k < a.rowStart[i + 1]; k++) sum += a.value[k] * x[a.column[k]];
    y[i] = sum;
  }
}

// x has a ghost row of the grid at each end.
static void multiply(Slab s, int n, const Matrix &a, double *x, double *y) {
  const int size = s.rows * n;
  MPI_Request halo[4];
  start_halo(s, x, n, halo);
  multiplyRows(a, x, y, n, size - n);
  MPI_Waitall(4, halo, MPI_STATUSES_IGNORE);
  multiplyRows(a, x, y, 0, n);
  multiplyRows(a, x, y, size - n, size);
}

static double myDot(int size, const double *x, const double *y) {
  double sum = 0;
  for (int i = 0; i < size; i++) sum += x[i] * y[i];
  return sum;
}

static void combine(int size, double a, const double *x, double b, double *y) {
  for (int i = 0; i < size; i++) y[i] = a * x[i] + b * y[i];
}

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  const Slab s = start_slab(n);
  const int size = s.rows * n;
  const Matrix a = laplacian(n, s.first, s.rows, (s.first - 1) * n);
  Vector x(size), r(size), withGhosts(size + 2 * n), q(size);
  double *p = &withGhosts[n];
  for (int i = 0; i < size; i++) r[i] = p[i] = pattern(s.first + i / n, i % n);

  const double start = start_clock();
  double residual = total(myDot(size, r.data(), r.data()));
  for (int step = 0; step < steps; step++) {
    multiply(s, n, a, withGhosts.data(), q.data());
    const double alpha = residual / total(myDot(size, p, q.data())), previous = residual;
    combine(size, alpha, p, 1, x.data());
    combine(size, -alpha, q.data(), 1, r.data());
    residual = total(myDot(size, r.data(), r.data()));
    combine(size, 1, r.data(), residual / previous, p);
  }
  finish(s, start, myDot(size, x.data(), x.data()));
}
