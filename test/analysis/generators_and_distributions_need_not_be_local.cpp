// RUN: %compare %s --ranks 3
#include <cstdio>
#include <random>

int main() {
  const int n = 200;
  static double drawn[n][4];
  std::uniform_real_distribution<double> uniform(0, 1);
  std::uniform_int_distribution<int> die(1, 6);
  std::exponential_distribution<double> wait(2);
  std::discrete_distribution<int> pick({1, 2, 5});
  std::normal_distribution<double> normal(0, 1);
  std::mt19937 shared;
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    std::minstd_rand own(i + 1);
    drawn[i][0] = uniform(own);
    drawn[i][1] = die(own) + 10 * pick(own);
  }
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    shared.seed(i);
    normal.reset();
    drawn[i][2] = wait(shared);
    for (int k = 0; k < 1 + i % 3; k++) drawn[i][3] += normal(shared);
  }
  for (const auto &row : drawn) std::printf("%.17g %g %.17g %.17g\n", row[0], row[1], row[2], row[3]);
  std::printf("%lu\n", static_cast<unsigned long>(shared()));
}
