// RUN: not %hpdlcxx -std=c++20 -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
struct Forward {
  int *at;
  void operator++() { at++; }
  bool operator==(const Forward &) const = default;
};

void f(int *a, int n, Forward first, Forward last) {
#pragma hpdl independent
  for (int i = 0; n > i; i = 2 + i) a[i] = 0;
#pragma hpdl independent
  // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}}its increment must be
  for (int i = 1; i < n; i *= 2) a[i] = 0;
#pragma hpdl independent
  // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}}its condition must compare its variable with a bound
  for (int i = 0; i * i < n; i++) a[i] = 0;
#pragma hpdl independent
  // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}}its bound depends on its variable
  for (int i = 0; i < n - i; i++) a[i] = 0;
#pragma hpdl independent
  // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}}its variable must be an integer, a pointer or a random-access iterator
  for (double x = 0; x < n; x++) a[int(x)] = 0;
#pragma hpdl independent
  // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}}its variable must be an integer, a pointer or a random-access iterator
  for (Forward it = first; it != last; ++it) *it.at = 0;
}
