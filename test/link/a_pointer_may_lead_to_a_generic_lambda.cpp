// RUN: %compare %s --ranks 2
// EXPECT: serial
#include <cstdio>

static long a[1000];
static long same(int i) { return i; }
long (*pick)(int) = same;

int main() {
#pragma hpdl independent
  for (int i = 0; i < 1000; i++) a[i] = i * i;
  pick = [](auto i) -> long { return a[999 - i]; };
  long sum = 0;
#pragma hpdl independent
  for (int i = 0; i < 1000; i++) sum += pick(i) * i + a[i];
  std::printf("%ld\n", sum);
}
