// RUN: %compare %s --ranks 2,3
// The address of a row is too long an expression to follow, but its alignment must not be lost.
#include <algorithm>
#include <cstdio>
#include <vector>

struct Matrix {
  std::vector<int> rows, starts, columns;
  std::vector<double> values;

  void find(int row, int &length, int *&someColumns, double *&someValues) {
    long local = -1;
    if (const unsigned long guess = row - rows[0]; guess < rows.size() && rows[guess] == row) local = guess;
    if (local == -1) {
      const auto at = std::lower_bound(rows.begin(), rows.end(), row);
      if (at == rows.end() || *at != row) return;
      local = at - rows.begin();
    }
    length = starts[local + 1] - starts[local];
    someColumns = &columns[starts[local]];
    someValues = &values[starts[local]];
  }
};

// The search starts with no value, and the pointer to the counts may have been shifted.
void countNearest() {
  const int n = 200, centres = 5;
  std::vector<int> all(2 * centres);
  int *counts[] = {all.data(), all.data() + centres}, *mine = counts[all.size() % 3];
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    int nearest, least = 1000;
    for (int c = 0; c < centres; c++)
      if (const int distance = std::abs(i - 40 * c); distance < least) least = distance, nearest = c;
    mine[nearest]++;
  }
  for (const int count : all) std::printf("%d\n", count);
}

int main() {
  countNearest();
  const int n = 307;
  Matrix a;
  for (int row = 0; row < n; row++) {
    a.rows.push_back(2 * row);
    a.starts.push_back(3 * row);
    for (int k = -1; k <= 1; k++) a.columns.push_back(row + k), a.values.push_back(row);
  }
  a.starts.push_back(3 * n);
#pragma hpdl independent
  for (int e = 0; e < 1000; e++) {
    int nodes[2];
    for (int k = 0; k < 2; k++) nodes[k] = e * 7 % n + k;
    for (int k = 0; k < 2; k++) {
      int length = 0, *columns = nullptr;
      double *values = nullptr;
      a.find(2 * nodes[k], length, columns, values);
      const int *at = std::lower_bound(columns, columns + length, nodes[1 - k]);
      if (at - columns < length) values[at - columns] += e % 5;
    }
  }
  for (const double value : a.values) std::printf("%g\n", value);
}
