// Each wait below ends only when the reader has seen the line before it, so late output means no end.
// RUN: %hpdlc -Werror %s -o %t
// RUN: rm -rf %t.d && mkdir %t.d && cd %t.d && mkfifo answers
// RUN: timeout 60 %mpirun -np 3 %t 0<> answers | sh %S/Inputs/respond.sh | FileCheck %s

// CHECK: got 42
// CHECK-NEXT: seen0
// CHECK-NEXT: seen1
// CHECK-NEXT: seen2
// CHECK-NEXT: seen3
// CHECK-NEXT: seen4
// CHECK-NEXT: seen5
// CHECK-NEXT: done
#include <stdio.h>
#include <unistd.h>

int main(void) {
  int answer = 0;
  printf("Number?");
  if (scanf("%d", &answer) != 1) return 2;
  printf("got %d\n", answer);

#pragma hpdl independent
  for (int i = 0; i < 6; i++) {
    char name[16];
    snprintf(name, sizeof name, "seen%d", i);
    puts(name);
    while (access(name, F_OK) != 0) usleep(1000);
  }
  puts("done");
  return 0;
}
