// RUN: %hpdlc -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=warning:
// RUN: %compare %s --ranks 2
// EXPECT: same-or-error
// SHARED: no
#include <stdio.h>

int total = 1;

int main(void) {
#pragma hpdl single begin
  int own = 3;
  printf("%d\n", own);
#pragma hpdl single end

  // CHECK: [[@LINE+1]]:14: warning: every rank runs this 'single', because 'total' is declared in it
#pragma hpdl single begin
  int total = 2;
#pragma hpdl single end
  printf("%d\n", total);

  // CHECK: [[@LINE+1]]:14: warning: every rank runs this 'single', because 'Green' is declared in it
#pragma hpdl single begin
  enum { Red, Green };
#pragma hpdl single end
  printf("%d\n", Green);
  return 0;
}
