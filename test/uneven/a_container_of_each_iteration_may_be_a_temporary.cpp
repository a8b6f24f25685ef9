// RUN: %compare --ranks 2,3 %s
// SHARED: no
// All the iterations set one list, and the later ones leave it as it was before the loop.
#include <cstdio>
#include <vector>

int main(int argc, char **) {
  const int n = 301, stride = argc - 1;
  std::vector<std::vector<int>> lists(n, {7});
#pragma hpdl independent
  for (int i = 0; i < n; i++) lists[i * stride].assign(i < n / 2 ? 2 : 1, i < n / 2 ? i : 7);
  std::printf("%zu %d\n", lists[0].size(), lists[0][0]);
}
