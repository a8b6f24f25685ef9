// The sparse matrix of the conjugate-gradient programs.
#pragma once

#include <vector>

using Vector = std::vector<double>;

struct Matrix {
  std::vector<int> rowStart{0}, column;
  Vector value;
};

// The 5-point Laplacian of an n x n grid, for `rows` grid rows from `first`. Columns count from `origin`.
inline Matrix laplacian(int n, int first, int rows, int origin) {
  Matrix a;
  const auto add = [&](int column, double value) {
    a.column.push_back(column - origin);
    a.value.push_back(value);
  };
  for (int i = first; i < first + rows; i++)
    for (int j = 0; j < n; j++) {
      const int k = i * n + j;
      if (i > 0) add(k - n, -1);
      if (j > 0) add(k - 1, -1);
      add(k, 4);
      if (j < n - 1) add(k + 1, -1);
      if (i < n - 1) add(k + n, -1);
      a.rowStart.push_back(static_cast<int>(a.column.size()));
    }
  return a;
}
