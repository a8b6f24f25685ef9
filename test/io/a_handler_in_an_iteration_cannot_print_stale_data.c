// RUN: %hpdlc -Werror %s -o %t
// RUN: not %mpirun -np 2 %t print 2>&1 | FileCheck %s
// RUN: %mpirun -np 2 %t resume 2>&1 | FileCheck %s --check-prefix=RESUMED
// CHECK-NOT: cells
// CHECK: hpdl: a signal's handler writes output in the middle of
// CHECK-NOT: cells
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static int cells[100];
static sigjmp_buf safety;

static void print(int number) {
  printf("cells %d %d\n", cells[0], cells[99]);
  _exit(7);
}

static void resume(int number) { siglongjmp(safety, 1); }

static int divide(int i) {
  if (sigsetjmp(safety, 1)) return puts("skipped") < 0;
  if (i == 80) raise(SIGFPE);
  return 1;
}

int main(int argc, char **argv) {
  int (*volatile unseen)(int) = divide, sum = 0;
  signal(SIGFPE, *argv[1] == 'p' ? print : resume);
#pragma hpdl independent reads() writes()
  for (int i = 0; i < 100; i++) sum += cells[i] = unseen(i);
  // RESUMED: skipped
  // RESUMED-NEXT: 99
  printf("%d\n", sum);
}
