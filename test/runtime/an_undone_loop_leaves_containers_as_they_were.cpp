// RUN: %compare %s --ranks 2,3
// EXPECT: same-or-error
#include <cstdio>
#include <string>
#include <vector>

int main() {
  constexpr int n = 60;
  std::vector<std::vector<int>> rows(n, std::vector<int>(3, 2));
  std::vector<std::string> names(n, "short");
  std::vector<std::size_t> seen(n);
  for (int i = 0; i < n; i += 5) rows[i].reserve(9), rows[i + 1] = std::vector<int>();

  // The product underflows, so the loop runs twice. It releases some buffers, and makes others.
  double product = 1;
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    seen[i] = rows[i].size() + 100 * rows[i].capacity() + 10'000 * names[i].capacity();
    names[i].append(40, 'x');
    rows[i].resize(i % 2 * 20);
    rows[i].shrink_to_fit();
    product *= 1e-100;
  }
  for (int i = 0; i < n; i++) std::printf("%zu %zu %zu\n", seen[i], rows[i].size(), names[i].size());

  // All iterations set one string, and the last gives it its old contents.
  names[0] = "old";
#pragma hpdl independent
  for (int i = 0; i < n; i++) names[i / n] = i < n / 2 ? "new" : "old";
  std::puts(names[0].c_str());

  // The serial loop does not get to this row, so the pointer stays good.
  const int *kept = rows[51].data();
  try {
#pragma hpdl independent
    for (int i = 0; i < n; i++) {
      if (i == 5) throw 1;
      rows[i].resize(100);
    }
  } catch (int) {
    std::printf("%g %d %zu %zu\n", product, kept == rows[51].data(), rows[51].capacity(), rows[4].size());
  }
}
