// RUN: %hpdlcxx -Werror %s -o %t
// RUN: not %mpirun -np 3 %t exit 2>&1 | FileCheck %s
// RUN: not %mpirun -np 3 %t abort 2>&1 | FileCheck %s
#include <cstdio>
#include <cstdlib>

int main(int, char **argv) {
  const bool exits = *argv[1] == 'e';
  try {
    // CHECK: programs.cpp:[[@LINE+1]]: hpdl: an earlier iteration needs this loop to run again serially
#pragma hpdl independent
    for (int i = 0; i < 90; i++) {
      if (i == 40) throw i;
      if (i == 80) exits ? std::exit(3) : std::abort();
    }
  } catch (int i) {
    std::printf("caught %d\n", i);
  }
}
