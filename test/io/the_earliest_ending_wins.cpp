// RUN: %hpdlcxx -Werror -O1 %s -o %t
// DEFINE: %{run} = sh -c '%mpirun -np 3 %t $0 2> %t.errors; echo status $?; cat %t.errors'
// RUN: %{run} exit | FileCheck %s --check-prefixes CHECK,HANDLER -DSTATUS=5 --implicit-check-not iteration
// RUN: %{run} zero | FileCheck %s --check-prefixes CHECK,HANDLER -DSTATUS=0 --implicit-check-not iteration
// RUN: %{run} library | FileCheck %s --check-prefixes CHECK,HANDLER -DSTATUS=7 --implicit-check-not iteration
// RUN: %{run} _exit | FileCheck %s -DSTATUS=6 --implicit-check-not iteration --implicit-check-not handler
// RUN: %{run} assert | FileCheck %s --check-prefixes CHECK,ASSERT -DSTATUS=134 --implicit-check-not iteration
// RUN: %{run} throw | FileCheck %s --check-prefixes CHECK,THROW -DSTATUS=134 --implicit-check-not iteration
// RUN: %{run} crash | FileCheck %s -DSTATUS=136 --implicit-check-not iteration

// CHECK: iteration 0
// CHECK-NEXT: iteration 1
// CHECK-NEXT: iteration 2
// CHECK-NEXT: iteration 3
// CHECK-NEXT: iteration 4
// HANDLER-NEXT: handler sees 1249975000 and 16
// CHECK-NEXT: status [[STATUS]]
// ASSERT: Assertion `how != 'a'' failed
// THROW: what(): out of patience
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <err.h>
#include <stdexcept>
#include <unistd.h>

static long spread[50000], squares[9];

static void report() {
  long sum = 0;
  for (long x : spread) sum += x;
  printf("handler sees %ld and %ld\n", sum, squares[4]);
}

int main(int argc, char **argv) {
  const char how = argv[1][0];
  atexit(report);
#pragma hpdl independent
  for (int i = 0; i < 50000; i++) spread[i] = i;

#pragma hpdl independent
  for (int i = 0; i < 9; i++) {
    if (i == 0) usleep(100000);
    printf("iteration %d\n", i);
    squares[i] = i * i;
    if (i == 4) {
      if (how == 'e') exit(5);
      if (how == 'z') exit(0);
      if (how == 'l') errx(7, "from the library");
      if (how == '_') _exit(6);
      assert(how != 'a');
      if (how == 't') throw std::runtime_error("out of patience");
      printf("%d\n", argc / (argc - how + 'a'));
    }
    // The serial program never gets here.
    if (i == 6 && how == 'z') abort();
    for (volatile int forever = i == 6; forever;) continue;
  }
}
