// RUN: %compare %s --ranks 2,3
// FLAGS: -std=c++20
#include <cstdio>
#include <vector>

const int n = 120;
long a[n][n], work[n];

struct Evens {
  struct Iterator {
    int value, stride;
    int operator*() const { return value; }
    void operator++() { value += stride; }
    void operator+=(long count) { value += count * stride; }
    long operator-(const Iterator &other) const { return (value - other.value) / stride; }
    bool operator!=(const Iterator &other) const { return value != other.value; }
  };
  int count;
  Iterator begin() const { return {0, 2}; }
  Iterator end() const { return {2 * count, 2}; }
};

long prefixSum(int length) {
  for (int j = 1; j < length; j++) work[j] += work[j - 1];
  return work[length - 1];
}

int main() {
  std::vector<long> out(n);
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    if (i % 7 == 3) continue;
    for (int j = 0; j <= i; j++) work[j] = i * j % 11;
    a[i][0] = prefixSum(i + 1);
  }
#pragma hpdl independent
  for (int i : Evens{n / 2}) a[i][1] = a[i + 1][0] + i;
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n - i; j++) work[j] = a[j][0] + a[i][1];
    out[i] = prefixSum(n - i);
  }
  for (int i = 0; i < n; i += 9) std::printf("%ld\n", out[i]);
}
