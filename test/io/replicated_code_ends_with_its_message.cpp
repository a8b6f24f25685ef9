// RUN: %hpdlcxx -Werror -O1 %s -o %t
// DEFINE: %{run} = sh -c '%mpirun -np 3 %t $0 2> %t.errors; echo status $?; cat %t.errors'
// RUN: %{run} throw | FileCheck %s --check-prefixes CHECK,THROW -DSTATUS=134
// RUN: %{run} crash | FileCheck %s -DSTATUS=139
// RUN: %{run} _exit | FileCheck %s -DSTATUS=0
// RUN: %{run} loop | FileCheck %s -DSTATUS=136

// CHECK: last words
// CHECK-NEXT: status [[STATUS]]
// THROW: what(): once
// THROW-NOT: what()
#include <cstdio>
#include <stdexcept>
#include <unistd.h>

int main(int argc, char **argv) {
  const char how = argv[1][0];
  int quotients[9];
  // Rank 0 falls behind, and must still get its say.
#pragma hpdl independent
  for (int i = 0; i < 9; i++)
    for (volatile int work = i ? 0 : 30000000; work > 0;) work = work - 1;
  puts("last words");

  if (how == 't') throw std::runtime_error("once");
  if (how == 'c') return *argv[argc];
  if (how == '_') _exit(0);
#pragma hpdl independent
  for (int i = 0; i < 9; i++) quotients[i] = 100 / (i - 4 * argc);
  return quotients[0];
}
