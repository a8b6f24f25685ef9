// RUN: %hpdlc --hpdl-effects -Wno-hpdl-serial -c %s -o %t.o 2>&1 | FileCheck %s --match-full-lines
// RUN: %hpdlc -Wno-hpdl-serial -c %s -o %t.o 2>&1 | count 0
void report(double);

double norm(const double *u, int n) {
  double s = 0;
  // CHECK: {{.*}}effects_are_listed_on_request.c:[[@LINE+4]]: effects
  // CHECK-NEXT: read 8 at u, 8*i # u[i]
  // CHECK-NEXT: update sum 8 at &s, 0 # s
  // CHECK-NEXT: unseen BodyElsewhere # the body of 'report' is in another file
#pragma hpdl independent
  for (int i = 0; i < n; i++) s += u[i], report(1);
  return s;
}
