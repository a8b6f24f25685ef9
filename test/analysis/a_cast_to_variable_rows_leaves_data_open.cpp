// Clang rejects these declarations, and GCC does not.
// RUN: %compare %s --ranks 3
// RUN: %hpdlcxx --hpdl-emit %s | FileCheck %s
#include <cstdio>
#include <vector>

static void smooth(void *to, void *from, int n, int m) {
  // CHECK: {{^}}  double (*v)[m] =
  double (*v)[m] = (double (*)[m])to;
  double (*u)[m] = (double (*)[m])from;
  u[n - 2][1] += 1;
#pragma hpdl independent
  for (int i = 1; i < n - 1; i++)
    for (int j = 0; j < m; j++) v[i][j] = u[i - 1][j] + u[i + 1][j] + i;
}

int main() {
  std::vector<double> a(61 * 37), b(a);
  for (int t = 0; t < 5; t++) smooth(b.data(), a.data(), 61, 37), smooth(a.data(), b.data(), 61, 37);
  std::printf("%g %g\n", a[37 * 30 + 1], a[37 * 58 + 1]);
}
