// Conjugate gradients on a matrix in compressed sparse rows, with SIZE x SIZE unknowns.
#include "bench.h"
#include "matrix.hpp"

static void multiply(const Matrix &a, const Vector &x, Vector &y) {
#pragma hpdl independent
#pragma omp parallel for
  for (std::size_t i = 0; i < y.size(); i++) {
    double sum = 0;
    for (int k = a.rowStart[i]; k < a.rowStart[i + 1]; k++) sum += a.value[k] * x[a.column[k]];
    y[i] = sum;
  }
}

static double dot(const Vector &x, const Vector &y) {
  double sum = 0;
#pragma hpdl independent
#pragma omp parallel for reduction(+ : sum)
  for (std::size_t i = 0; i < x.size(); i++) sum += x[i] * y[i];
  return sum;
}

static void combine(double a, const Vector &x, double b, Vector &y) {
#pragma hpdl independent
#pragma omp parallel for
  for (std::size_t i = 0; i < y.size(); i++) y[i] = a * x[i] + b * y[i];
}

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  const Matrix a = laplacian(n, 0, n, 0);
  Vector x(n * n), r(n * n), p(n * n), q(n * n);
#pragma hpdl independent
#pragma omp parallel for
  for (int i = 0; i < n * n; i++) r[i] = p[i] = pattern(i / n, i % n);

  const double start = now();
  double residual = dot(r, r);
  for (int step = 0; step < steps; step++) {
    multiply(a, p, q);
    const double alpha = residual / dot(p, q), previous = residual;
    combine(alpha, p, 1, x);
    combine(-alpha, q, 1, r);
    residual = dot(r, r);
    combine(1, r, residual / previous, p);
  }
  report(start, dot(x, x));
}
