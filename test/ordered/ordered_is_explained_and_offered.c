// RUN: not %hpdlc -c -o %t.o --hpdl-explain %s 2>&1 | FileCheck %s
double u[100][100];
int count[100], start[101], list[100];

double sweep(void) {
  double sum = 0;
  // CHECK:      [[@LINE+4]]:14: remark: this is a pipeline: each rank takes a block of 'i', and passes on its edge after each strip of 'j'
  // CHECK-NEXT: 'u[i - 1][j + 1]' is written as 'u[i][j]', (1, -1) iterations earlier
  // CHECK-NEXT: 'u[i + 1][j]' is written as 'u[i][j]', (1, 0) iterations later
  // CHECK-NEXT: 'sum' is a reduction (sum)
#pragma hpdl ordered
  for (int i = 1; i < 99; i++)
    for (int j = 1; j < 99; j++) {
      u[i][j] = u[i - 1][j + 1] + u[i + 1][j];
      sum += u[i][j];
    }
  return sum;
}

int scan(void) {
  int n = 0;
  // CHECK:      [[@LINE+4]]:14: remark: this is a scan: each rank takes a block of 'i', and runs it twice, first to count
  // CHECK-NEXT: 'start[i]' is a running total
  // CHECK-NEXT: 'n' is a running total
  // CHECK-NEXT: 'list[n++]' stays with the rank that places it
#pragma hpdl ordered
  for (int i = 0; i < 100; i++) {
    start[i + 1] = start[i] + count[i];
    if (count[i] > 3) list[n++] = i;
  }
  return n;
}

void refused(void) {
  // CHECK: error: iteration 'i' reads 'u[i - 1][j]', which an earlier iteration writes
  // CHECK: [[@LINE+2]]:14: note: 'ordered' can share this loop, and keeps its order
  // CHECK: | ordered{{$}}
#pragma hpdl independent
  for (int i = 1; i < 100; i++)
    for (int j = 0; j < 100; j++) u[i][j] = u[i - 1][j] / 2;

  // CHECK:     error: iteration 'i' reads 'count[i - 1]'
  // CHECK-NOT: can share
#pragma hpdl independent
  for (int i = 1; i < 100; i++) count[i] = count[i - 1] / 2;
}
