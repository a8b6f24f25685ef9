// RUN: %compare %s --ranks 3
// MAX-BYTES: 2000
#include <algorithm>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

int main() {
  const int n = 5000;
  const std::map<std::string, long> parameters{{"gain", 3}, {"offset", 7}};
  std::vector<long> a(n);
  for (int step = 0; step < 3; step++) {
#pragma hpdl independent
    for (int i = 0; i < n; i++) a[i] = a[i] * parameters.at("gain") + parameters.find("offset")->second + i;
  }
  long sum = 0;
#pragma hpdl independent
  for (int i = 0; i < n; i++) sum += a[i];
  std::printf("%ld\n", sum);
}
