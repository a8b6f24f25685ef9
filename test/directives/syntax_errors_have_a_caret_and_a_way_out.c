// RUN: not %hpdlc -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
void f(int n, double a[n][n], double *p, double s) {
#pragma hpdl decompose a(block, *), p[n][2](cyclic(n / 2))
  // CHECK: [[@LINE+3]]:14: error: unknown directive 'decompse'; did you mean 'decompose'?
  // CHECK-NEXT: #pragma hpdl
  // CHECK-NEXT: ^~~~~~~~
#pragma hpdl decompse a(block)
  // CHECK: [[@LINE+1]]:9: error: missing directive; expected 'decompose', 'independent', 'single'
#pragma hpdl
  // CHECK: [[@LINE+1]]:26: error: unknown format 'blok'; did you mean 'block'?
#pragma hpdl decompose a(blok)
  // CHECK: [[@LINE+1]]:24: error: expected an array and its formats
#pragma hpdl decompose a
  // CHECK: [[@LINE+1]]:25: error: this '(' is not closed
#pragma hpdl decompose a(block
  // CHECK: [[@LINE+1]]:32: error: unexpected ';'
#pragma hpdl decompose a(block);
  // CHECK: [[@LINE+1]]:31: error: unexpected '('
#pragma hpdl decompose a(block(2))

#pragma hpdl independent reduction(+ : s), schedule(cyclic, n > 4 ? 2 : 1) reads(a[i][n > 1 ? 1 : 0 : 1])
  for (int i = 0; i < n; i++) s += a[i][1];
  // CHECK: [[@LINE+1]]:36: error: unknown reduction operator '/'; expected '+', '*', 'min'
#pragma hpdl independent reduction(/ : s)
  // CHECK: [[@LINE+1]]:38: error: expected ':' after the operator
#pragma hpdl independent reduction(+ s)
  // CHECK: [[@LINE+1]]:26: error: expected a variable
#pragma hpdl independent private()
  // CHECK: [[@LINE+1]]:38: error: 'collapse' is given twice
#pragma hpdl independent collapse(1) collapse(1)
  // CHECK: [[@LINE+1]]:26: error: expected '(' after 'writes'
#pragma hpdl independent writes
  // CHECK: [[@LINE+1]]:41: error: 'static' takes no chunk size
#pragma hpdl independent schedule(static, 2)
  // CHECK: [[@LINE+1]]:38: error: a section is '[start:length]', with no stride
#pragma hpdl independent reads(p[0:n:2])
  for (int i = 0; i < n; i++) p[i] = 0;

  // CHECK: [[@LINE+1]]:21: error: unknown form of 'single' 'begn'; did you mean 'begin'?
#pragma hpdl single begn
  // CHECK: [[@LINE+1]]:21: error: unknown clause 'reads'; expected 'writes'
#pragma hpdl single reads(p)
  // CHECK: [[@LINE+1]]:20: error: unexpected 'nowait'
#pragma hpdl tasks nowait
  // CHECK: [[@LINE+1]]:20: error: unexpected 'writes'
#pragma hpdl local writes(a)
  // CHECK: error: unknown directive 'singel'
  _Pragma("hpdl singel");
}
