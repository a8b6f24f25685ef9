// Containers and classes, at sizes on both sides of where tiles pay.
// RUN: %cxx -O1 %s -o %t.serial && %t.serial > %t.out
// RUN: %hpdlcxx -O1 -Wall -Wextra -Werror %s -o %t
// RUN: env HPDL_CACHE=16 HPDL_PROFILE=%t.tiled %mpirun -np 2 %t | diff - %t.out
// RUN: env HPDL_TILES=off HPDL_PROFILE=%t.plain %mpirun -np 2 %t | diff - %t.out
// RUN: %python %S/Inputs/profiles.py %s %t.tiled %t.plain
#include <cmath>
#include <cstdio>
#include <utility>
#include <vector>

template <class T> class Grid {
public:
  Grid(int rows, int columns) : rows_(rows), columns_(columns), cells_(rows * columns) {
#pragma hpdl independent
    for (int i = 0; i < rows; i++)
      for (int j = 0; j < columns; j++) (*this)(i, j) = (i * 37 + j * 11) % 23 / 7.0;
  }
  T &operator()(int i, int j) { return cells_[i * columns_ + j]; }
  int rows() const { return rows_; }
  int columns() const { return columns_; }
  const std::vector<T> &cells() const { return cells_; }

private:
  int rows_, columns_;
  std::vector<T> cells_;
};

class Wave {
public:
  Wave(int rows, int columns) : past_(rows, columns), now_(rows, columns), next_(rows, columns) {}

  void run(double until) {
    while (time_ < until) step(); // tiled
  }
  const std::vector<double> &cells() const { return now_.cells(); }

private:
  void step() {
    const double force = std::sin(time_);
#pragma hpdl independent
    for (int i = 1; i < now_.rows() - 1; i++)
      for (int j = 1; j < now_.columns() - 1; j++)
        next_(i, j) = now_(i, j) - past_(i, j) + force +
                      0.25 * (now_(i - 1, j) + now_(i + 1, j) + now_(i, j - 1) + now_(i, j + 1));
    std::swap(past_, now_);
    std::swap(now_, next_);
    time_ += 0.1;
  }

  Grid<double> past_, now_, next_;
  double time_ = 0;
};

static void show(const std::vector<double> &values) {
  double sum = 0;
  for (std::size_t i = 0; i < values.size(); i++) sum += values[i] * double(i % 17 + 1);
  std::printf("%a\n", sum);
}

int main() {
  Wave wave(2001, 503);
  wave.run(4.05);
  show(wave.cells());

  std::vector<double> u(1500000, 1), v(u), small(5000, 1), other(small);
  u[u.size() / 2] = small[2500] = 1000;
  for (int t = 0; t < 40; t++) { // tiled
#pragma hpdl independent
    for (std::size_t i = 1; i < u.size() - 1; i++) v[i] = 0.3 * u[i - 1] + 0.7 * u[i + 1];
    u.swap(v);
  }
  for (int t = 0; t < 40; t++) {
#pragma hpdl independent
    for (std::size_t i = 1; i < small.size() - 1; i++) other[i] = 0.3 * small[i - 1] + 0.7 * small[i + 1];
    small.swap(other);
  }
  show(u);
  show(small);
}
