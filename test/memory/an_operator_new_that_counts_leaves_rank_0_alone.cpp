// RUN: %compare --ranks 3 %s
// NOTE: has an operator new that changes its variables
// EXPECT: same-or-error
#include <cstdio>
#include <cstdlib>
#include <vector>

static long live, calls;
static double untouched[1 << 26];

void *operator new(std::size_t size) {
  live++, calls++;
  return std::malloc(size);
}
void operator delete(void *start) noexcept {
  live--;
  std::free(start);
}
void operator delete(void *start, std::size_t) noexcept { operator delete(start); }

int main() {
  const long liveBefore = live, callsBefore = calls;
  std::vector<std::vector<long>> rows(100);
#pragma hpdl independent
  for (int i = 0; i < 100; i++) rows[i].resize(i + 1), untouched[i] = i;
  std::printf("%ld %ld %g\n", live - liveBefore, calls - callsBefore, untouched[99]);
}
