// RUN: %compare %s --ranks 3
#include <cstdio>
#include <vector>

int main() {
  const int n = 61;
  std::vector<std::vector<int>> cost(n, std::vector<int>(n, 1000)), from(n, std::vector<int>(n, -1));
  for (int k = 0; k < 9; k++) {
#pragma hpdl independent
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if ((i * k + j * j * k) % 53 + k < cost[i][j]) {
          cost[i][j] = (i * k + j * j * k) % 53 + k;
          from[i][j] = k;
        }
#pragma hpdl independent
    for (int i = 0; i < n; i++)
      for (int j = 1; j < n; j++) cost[i][j] += cost[i][0] % 7 + 5;
  }
  long sum = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) sum += (i + 2 * j) * (cost[i][j] + 100 * from[i][j]);
  std::printf("%ld\n", sum);
}
