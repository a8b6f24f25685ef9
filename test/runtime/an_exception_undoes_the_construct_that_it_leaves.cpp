// RUN: %compare %s --ranks 2,3,7
// EXPECT: same-or-error
// RUN: %hpdlcxx -O2 -fno-rtti %s -o %t && %cxx %s -o %t.serial && %t.serial > %t.expected
// RUN: env HPDL_PRINT_PLANS=1 %mpirun -np 2 %t 2> %t.plans | diff - %t.expected
// RUN: FileCheck %s < %t.plans
// RUN: not %mpirun -np 2 %t uncaught 2>&1 | FileCheck %s --check-prefix=UNCAUGHT
// UNCAUGHT: terminate called after throwing an instance of 'int'
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

// More than is kept for a loop that no handler awaits.
constexpr int large = 5'000'000;

void advance(std::vector<double> &u, long &steps, int limit) {
  const int n = u.size();
  // CHECK-DAG: :[[@LINE+2]]: hpdl: rank 1: static
  // CHECK-DAG: :[[@LINE+1]]: hpdl: rank 1: serial, since an exception leaves it
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    if (i % (n / 3) == 0) std::printf("at %d\n", i);
    if (i >= limit) throw std::runtime_error("stopped at " + std::to_string(i));
    u[i] = u[i] + i;
    steps += 1;
  }
}

long sumUpTo(int n) {
  long sum = 0;
#pragma hpdl independent
  for (int k = 0; k < n; k++) {
    if (n == 500) throw 1L;
    if (n == 700) throw short{1};
    sum += k;
  }
  return sum;
}

int main(int count, char **) {
  std::vector<double> u(large, 1), small(900, 1);
  if (count > 1) {
#pragma hpdl independent
    for (int i = 0; i < large; i++)
      if ((u[i] = i) == large - 5) throw 1;
  }

  long steps = 0;
  for (const int limit : {large, large / 5 * 3, 7}) try {
      advance(u, steps, limit);
    } catch (const std::exception &problem) {
      std::printf("%s: %ld %g %g %g\n", problem.what(), steps, u[limit - 1], u[limit], u[large - 1]);
    }

  // The handler sees the index, and a temporary that the iteration had not set yet.
  std::vector<int> marks(900);
  int i = -1, last = 17;
  try {
#pragma hpdl independent schedule(dynamic, 10)
    for (i = 0; i < 900; i++) {
      if (std::stoi(i == 450 ? "99999999999" : "1") > 0) last = i;
      marks[i] = i % 40;
    }
  } catch (const std::out_of_range &) {
    std::printf("%d %d %d %d\n", i, last, marks[439], marks[879]);
  }
  try {
#pragma hpdl independent
    for (i = 0; i < 900; i++) {
      if (small[i] > 0) throw i;
      last = i;
    }
  } catch (int thrown) {
    std::printf("%d %d\n", thrown, last);
  }

  try {
#pragma hpdl single
    {
      std::puts("in the single");
      small[5] += 2;
      if (small[5] > 0) throw 'x';
      small[6] = 0;
    }
  } catch (char) {
    std::printf("%g %g\n", small[5], small[6]);
  }

  // An exception that is caught inside its iteration changes nothing.
  // CHECK-DAG: :[[@LINE+1]]: hpdl: rank 1: static
#pragma hpdl independent
  for (i = 0; i < 900; i++) try {
      if (i % 7 == 0) throw i;
    } catch (int) {
      small[i] = -1;
    }
  std::printf("%g\n", small[896]);

  // The loop inside is not shared, so its exception goes on to the iteration's handler, or out of the iteration.
  try {
#pragma hpdl independent writes(small[i])
    for (i = 0; i < 900; i++) try {
        small[i] = sumUpTo(i);
      } catch (long) {
        small[i] = -2;
      }
  } catch (short) {
    std::printf("%g %g %g\n", small[3], small[500], small[899]);
  }
}
