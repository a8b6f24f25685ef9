// RUN: %compare %s --ranks 2,3
// EXPECT: same-or-error
#include <cstdio>
#include <vector>

int main() {
  std::vector<std::vector<long>> rows(40);
  for (int i = 0; i < 40; i++) rows[i].assign(50, i);
  const long *kept = rows[3].data();
#pragma hpdl independent
  for (int i = 0; i < 20; i++) std::swap(rows[i], rows[39 - i]);
  std::printf("%ld %d\n", *kept, kept == rows[36].data());
}
