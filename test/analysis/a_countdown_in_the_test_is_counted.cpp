// RUN: %compare %s --ranks 2,7
// RUN: %hpdlcxx -DFOLD -fsyntax-only %s 2>&1 | FileCheck %s --implicit-check-not=error: --implicit-check-not=private
#include <algorithm>
#include <cstdio>
#include <vector>

int main() {
  std::vector<long> a(1001), b(1001);
  long sum = 0, last = 0;
  int k;
#pragma hpdl independent
  for (std::size_t i = a.size(); i-- > 0;) a[i] = i * i % 97;
#pragma hpdl independent
  for (k = 1000; k-- > 3;) last = b[k] = a[k + 1] + k;
  std::printf("%d %ld\n", k, last);
#pragma hpdl independent
  for (k = 0; k-- != 0;) b[k] = -1;
  for (int i = 0; i < 1001; i++) sum += i * b[i];
  std::printf("%d %ld\n", k, sum);
#ifdef FOLD
  std::pair<long, int> best;
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially
#pragma hpdl independent
  for (int i = 0; i < 1001; i++) best = std::max(best, std::make_pair(a[i], i));
  std::printf("%d\n", best.second);
#endif
}
