// RUN: %compare %s --ranks 2,3
// EACH: faces corners cleared copied standard diagonals
// MAX-BYTES: 5e5
// Each case has arrays of about a megabyte, and ten steps in which code with no directive writes to them.
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

const int STEPS = 10;

struct Grid {
  int rows, columns;
  std::vector<double> data;
  Grid(int rows, int columns) : rows(rows), columns(columns), data(rows * columns) {}
  double &operator()(int i, int j) { return data[i * columns + j]; }
};

static void fill(Grid &u) {
#pragma hpdl independent
  for (int i = 1; i < u.rows - 1; i++)
    for (int j = 1; j < u.columns - 1; j++) u(i, j) = (i + 3 * j) % 11;
}

static void smooth(Grid &v, Grid &u) {
#pragma hpdl independent
  for (int i = 1; i < u.rows - 1; i++)
    for (int j = 1; j < u.columns - 1; j++)
      v(i, j) += (u(i - 1, j - 1) + u(i + 1, j + 1) + u(i, j - 1) + u(i, j + 1)) / 8;
}

static void print(Grid &u) {
  double most = 0;
  long count = 0;
#pragma hpdl independent
  for (int i = 0; i < u.rows; i++)
    for (int j = 0; j < u.columns; j++) {
      most = std::max(most, u(i, j));
      count += long(u(i, j) * 1000) % 97;
    }
  std::printf("%.17g %ld %.17g\n", most, count, u(0, 0));
}

static void reflect(Grid &u) {
  for (int i = 1; i < u.rows - 1; i++) u(i, 0) = -u(i, 1), u(i, u.columns - 1) = u(i, u.columns - 2);
}

static void wrap(Grid &u) {
  reflect(u);
  for (int j = 0; j < u.columns; j++) {
    u(0, j) = u(u.rows - 2, j);
    u(u.rows - 1, j) = u(1, j);
  }
}

int main(int, char **argv) {
  const std::string which = argv[1];
  Grid u(20011, 7), v(20011, 7);
  fill(u);
  fill(v);
  for (int t = 0; t < STEPS && which != "diagonals"; t++) {
    if (which == "faces") reflect(u);
    if (which == "corners") wrap(u);
    if (which == "cleared") std::memset(v.data.data(), 0, v.data.size() * sizeof(double));
    smooth(v, u);
    if (which == "copied")
      std::memcpy(u.data.data(), v.data.data(), v.data.size() * sizeof(double));
    else if (which == "standard")
      std::copy(v.data.begin(), v.data.end(), u.data.begin());
    else
      smooth(u, v);
  }
  print(u);
  if (which != "diagonals") return 0;

  // Such short loops go where their rows are, though that leaves most ranks idle.
  Grid w(201, 201);
  fill(w);
  for (int t = 0; t < STEPS; t++)
    for (int d = 2; d <= 398; d++) {
      const int first = std::max(1, d - 199), last = std::min(d - 1, 199);
#pragma hpdl independent
      for (int i = first; i <= last; i++)
        w(i, d - i) = (w(i - 1, d - i) + w(i + 1, d - i) + w(i, d - i - 1) + w(i, d - i + 1)) / 4;
    }
  print(w);
}
