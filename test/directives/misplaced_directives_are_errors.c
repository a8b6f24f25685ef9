// RUN: not %hpdlc -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
double a[10];
// CHECK: [[@LINE+1]]:14: error: 'decompose' must stand among the statements of a function
#pragma hpdl decompose a(block)

void f(int n) {
#pragma hpdl decompose a(block)
  int legal = n;
  if (legal)
  // CHECK: [[@LINE+1]]:14: error: 'decompose' cannot be the body of another statement; add braces
#pragma hpdl decompose a(block)
    n++;
  if (legal)
#pragma hpdl single
    n++;

  // CHECK: [[@LINE+1]]:14: error: 'independent' must be followed by a 'for' loop
#pragma hpdl independent
  while (n) n--;
  // CHECK: [[@LINE+2]]:14: error: 'independent' must come before '#pragma omp parallel for'
#pragma omp parallel for
#pragma hpdl independent
  for (int i = 0; i < 10; i++) a[i] = 0;
  // CHECK: [[@LINE+1]]:14: error: 'single' must be followed by a statement, not a declaration
#pragma hpdl single
  int late = 0;

  {
#pragma hpdl single begin
    // CHECK: [[@LINE-1]]:14: error: 'single begin' has no 'single end' in the same block
  }
  // CHECK: [[@LINE+1]]:14: error: 'single end' has no 'single begin' in the same block
#pragma hpdl single end
  // CHECK: [[@LINE+1]]:14: error: 'single' must be followed by a statement
#pragma hpdl single
}
