// RUN: env HPDL_PIPELINE_WIDTH=5 %compare --ranks 3 %s
#include <algorithm>
#include <array>
#include <cstdio>
#include <string>
#include <vector>

template <class T> class Grid {
public:
  Grid(size_t rows, size_t columns) : columns_(columns), cells_(rows * columns) {}
  T &operator()(size_t i, size_t j) { return cells_[i * columns_ + j]; }

  void sweep() {
#pragma hpdl ordered
    for (size_t i = 1; i < cells_.size() / columns_ - 1; i++) {
      (*this)(i, 0) += T(i);
      for (size_t j = 1; j < columns_ - 1; j++)
        (*this)(i, j) = ((*this)(i - 1, j + 1) + (*this)(i, j - 1) + (*this)(i + 1, j)) / 2 + T(j % 3);
    }
  }

private:
  size_t columns_;
  std::vector<T> cells_;
};

static void align(const std::string &a, const std::string &b) {
  std::vector<std::vector<int>> score(a.size() + 1, std::vector<int>(b.size() + 1));
  int best = 0;
  size_t bestI = 0, bestJ = 0;
#pragma hpdl ordered
  for (size_t i = 1; i <= a.size(); i++) {
    std::vector<int> &row = score[i];
    const char letter = a[i - 1];
    for (size_t j = 1; j <= b.size(); j++) {
      const int here =
          std::max({0, score[i - 1][j - 1] + (letter == b[j - 1] ? 2 : -3), score[i - 1][j] - 2, row[j - 1] - 2});
      row[j] = here;
      if (here > best) best = here, bestI = i, bestJ = j;
    }
  }
  std::printf("%d at %zu %zu, %d\n", best, bestI, bestJ, score.back().back());
}

static void cube() {
  std::vector<std::vector<std::vector<unsigned>>> u(14, std::vector(17, std::vector(70, 1u)));
  const auto relax = [&] {
#pragma hpdl ordered
    for (int k = 1; k < 13; k++)
      for (int j = 1; j < 16; j++)
        for (int i = 1; i < 69; i++) u[k][j][i] += u[k - 1][j + 1][i] * 3 + u[k][j - 1][i - 1] + u[k + 1][j][i + 1];
  };
  relax(), relax();
  unsigned sum = 0;
  for (const auto &plane : u)
    for (const auto &row : plane)
      for (const unsigned value : row) sum = sum * 31 + value;
  std::printf("%u\n", sum);
}

static void localArrays() {
  struct {
    std::array<std::array<unsigned, 20>, 20> cells;
    int size = 20;
  } board{};
  unsigned small[6][6] = {{1, 2, 3, 4, 5, 6}};
#pragma hpdl ordered
  for (int i = 1; i < 20; i++)
    for (int j = 1; j < 20; j++) board.cells[i][j] = board.cells[i - 1][j] + board.cells[i][j - 1] + i;
#pragma hpdl ordered
  for (int i = 1; i < 6; i++)
    for (int j = 0; j < 5; j++) small[i][j] = small[i - 1][j] + 2 * small[i - 1][j + 1];
  std::printf("%u %u\n", board.cells[19][19], small[5][0]);
}

struct Point {
  int x, y;
};

static void scans(const std::string &text) {
  std::vector<Point> points(text.size());
  std::vector<size_t> before(text.size() + 1);
  size_t count = 0;
#pragma hpdl ordered
  for (const char letter : text)
    if (letter != 'a') points[count++] = Point{letter, letter * 2};
#pragma hpdl ordered
  for (size_t i = 0; i < text.size(); i++) before[i + 1] = before[i] + (text[i] == 'b');
  long sum = 0;
  for (size_t i = 0; i < text.size(); i++) sum += (points[i].x + points[i].y + before[i]) * i;
  std::printf("%zu %ld\n", count, sum);
}

int main() {
  Grid<double> real(50, 41);
  Grid<unsigned> whole(9, 100);
  real.sweep(), whole.sweep(), real.sweep();
  std::printf("%a %u\n", real(48, 39), whole(7, 98));
  std::string a, b;
  for (int k = 0; k < 300; k++) a += "acbd"[k * k / 7 % 4], b += "abcd"[k * k / 5 % 4];
  align(a, b.substr(0, 90));
  cube();
  localArrays();
  scans(a);
}
