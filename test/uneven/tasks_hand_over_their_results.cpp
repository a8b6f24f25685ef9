// RUN: %compare --ranks 1,2,3,7 %s
// ALSO: Inputs/unseen.cpp
// SHARED: no
// RUN: %hpdlcxx %s %S/Inputs/unseen.cpp -o %t && env HPDL_PROFILE=%t.json %mpirun -np 2 %t > %t.out
// RUN: tr -d ' \n' < %t.json | FileCheck %s
// CHECK-NOT: "iterations":[{{[1-9][0-9]*}},0]
#include <algorithm>
#include <cstdio>
#include <string>
#include <unistd.h>
#include <vector>

void append(std::vector<int> &list, const double *values, int n);

struct Range {
  double low, high;
};

template <class T> static void sortHalves(T *values, int n) {
#pragma hpdl tasks
  {
#pragma hpdl task
    std::sort(values, values + n / 2);
#pragma hpdl task
    std::sort(values + n / 2, values + n);
  }
}

static void describe(const std::vector<double> &values, double &largest, std::string &text) {
#pragma hpdl tasks
  {
#pragma hpdl task
    largest = *std::max_element(values.begin(), values.end());
#pragma hpdl task
    for (double value : values)
      if (value > 990) text += std::to_string(int(value)) + " ";
  }
}

int main() {
  const int n = 1000;
  std::vector<double> a(n), b(n), doubled;
  std::vector<int> samples{1}, keys{5, 3, 9, 1, 7, 2};
  std::string title = "short", text;
  double mean, work[50], largest = 0;
  long total = 3;
  int i, last, failed = 0;
  Range range;
#pragma hpdl independent
  for (i = 0; i < n; i++) a[i] = i * 37 % n;

  for (int round = 0; round < 3; round++) {
#pragma hpdl tasks
    {
#pragma hpdl task
      {
        mean = 0;
        for (i = 0; i < n; i++) mean += a[i] / 8;
        for (i = 0; i < 50; i++) work[i] = a[i] + round;
        total += long(work[round]);
        last = 1;
        std::printf("first %d\n", round);
      }
#pragma hpdl task
      for (i = 0; i < n; i++) {
        b[i] += a[n - 1 - i];
        if (b[i] > 2500) failed = 1;
      }
#pragma hpdl task
      {
        usleep(500);
        range = {a[1], a[2] + round};
        title += " and a good deal longer";
        if (round == 7) failed = 1;
      }
#pragma hpdl task reads(a) writes(samples)
      append(samples, a.data(), n);
#pragma hpdl task
      doubled.assign(a.begin(), a.begin() + 300 * round);
#pragma hpdl task
      {
        for (i = 0; i < 50; i++) work[i] = a[i] * 2;
        total += long(work[3]);
        last = round + 2;
        std::printf("last %d\n", round);
      }
    }
#pragma hpdl independent
    for (size_t k = 0; k < doubled.size(); k++) doubled[k] *= 2;
    std::printf("%g %ld %d %d %g %g %g %g\n", mean, total, last, failed, range.low, range.high, work[49],
                b[7]);
  }
  sortHalves(b.data(), n);
  sortHalves(keys.data(), 6);
  describe(a, largest, text);
  std::printf("%s\n%s\n%g %g %g %g %d %d\n", title.c_str(), text.c_str(), largest, b[3], b[n - 3],
              doubled[599], keys[0], keys[3]);
  for (int sample : samples) std::printf("%d\n", sample);
}
