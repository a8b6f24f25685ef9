// Solves Poisson's equation on a square by conjugate gradients, with the matrix in compressed sparse rows.
//
//   hpdlc++ -O2 cg.cpp -o cg
//   mpirun -np 2 ./cg [POINTS]
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

using Vector = std::vector<double>;

struct Matrix {
  std::vector<int> rowStart{0}, column;
  Vector value;

  void add(int j, double entry) {
    column.push_back(j);
    value.push_back(entry);
  }
  void endRow() { rowStart.push_back(static_cast<int>(column.size())); }
};

static Matrix laplacian(int n) {
  Matrix a;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      const int k = i * n + j;
      if (i > 0) a.add(k - n, -1);
      if (j > 0) a.add(k - 1, -1);
      a.add(k, 4);
      if (j < n - 1) a.add(k + 1, -1);
      if (i < n - 1) a.add(k + n, -1);
      a.endRow();
    }
  return a;
}

static void multiply(const Matrix &a, const Vector &x, Vector &y) {
#pragma hpdl independent
  for (std::size_t i = 0; i < y.size(); i++) {
    double sum = 0;
    for (int k = a.rowStart[i]; k < a.rowStart[i + 1]; k++) sum += a.value[k] * x[a.column[k]];
    y[i] = sum;
  }
}

static double dot(const Vector &x, const Vector &y) {
  double sum = 0;
#pragma hpdl independent
  for (std::size_t i = 0; i < x.size(); i++) sum += x[i] * y[i];
  return sum;
}

// y = a x + b y
static void combine(double a, const Vector &x, double b, Vector &y) {
#pragma hpdl independent
  for (std::size_t i = 0; i < y.size(); i++) y[i] = a * x[i] + b * y[i];
}

static Vector solve(const Matrix &a, const Vector &b) {
  Vector x(b.size()), r = b, p = b, q(b.size());
  double residual = dot(r, r);
  const double goal = 1e-20 * residual;
  while (residual > goal) {
    multiply(a, p, q);
    const double alpha = residual / dot(p, q);
    combine(alpha, p, 1, x);
    combine(-alpha, q, 1, r);
    const double previous = residual;
    residual = dot(r, r);
    combine(1, r, residual / previous, p);
  }
  return x;
}

int main(int argc, char **argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 501;
  if (n < 1 || n > 20000) {
    std::fprintf(stderr, "usage: cg [POINTS], with 1 to 20000 points along an edge\n");
    return 2;
  }
  const double spacing = 1.0 / (n + 1);
  const Vector u = solve(laplacian(n), Vector(n * n, spacing * spacing));
  std::printf("%d unknowns\n", n * n);
  std::printf("centre %.7f (0.0736714 on an infinitely fine grid)\n", u[n / 2 * n + n / 2]);
}
