// RUN: %cc -O2 -c %S/Inputs/unchecked.c -o %t.o
// RUN: %hpdlc --hpdl-check -O2 -Wall -Werror %s %S/Inputs/calls.c %t.o -lfftw3 -o %t
// RUN: %hpdlc --hpdl-check --hpdl-cc=clang -O2 -Wall -Werror %s %S/Inputs/calls.c %t.o -lfftw3 -o %t.clang
// RUN: for fault in $(seq 20); do not %t $fault || exit; done 2>&1 | FileCheck %s
// RUN: for fault in $(seq 20); do not %t.clang $fault || exit; done 2>&1 | FileCheck %s
// RUN: not %mpirun -np 3 %t 1 2>&1 | FileCheck %s --check-prefix=ONCE
// RUN: not %mpirun -np 3 %by-rank env TEST_RANK=0 %t 21 , env TEST_RANK=0 %t 21 , env TEST_RANK=1 %t 21 2>&1 | FileCheck %s --check-prefix=INPUT
// RUN: not %mpirun -np 2 %by-rank env TEST_RANK=0 %t 22 , env TEST_RANK=1 %t 22 2>&1 | FileCheck %s --check-prefix=SCALAR
// RUN: not %hpdlc --hpdl-check -fsanitize=address -c %s -o %t.bad 2>&1 | FileCheck %s --check-prefix=BOTH
// BOTH: --hpdl-check cannot be combined with '-fsanitize=address'
// ONCE: check failed: iteration i = 41 overwrites
// ONCE-NOT: check failed
#include <fftw3.h>
#include <stdlib.h>
#include <string.h>

void fill(double *row, int count, double value), fill_unchecked(double *row, int count, double value);
double sum(const double *row, int count);
void add_flux(double flux), bump(int *counter);
int launcher_rank(void);

enum { N = 64 };
static double grid[N][N];
static struct { double x, v; } bodies[N];

static void shift(double *to, const double *from, int n) {
  // CHECK-DAG: .c:[[#@LINE+1]]: hpdl: check failed: iteration i = 1 reads element 0 of 'to', which iteration i = 0 wrote
#pragma hpdl independent
  for (int i = 0; i < n; i++) to[i] = from[i] + 1;
}

int main(int argc, char **argv) {
  const int fault = atoi(argv[1]), two = argc;
  double *a = calloc(N * N, sizeof *a), *b = calloc(N * N, sizeof *b), work[N] = {0}, *rows[N], total = 0, last = 0;
  int *index = malloc(N * sizeof *index), counter = 0;
  char *text = calloc(N, 8);
  for (int i = 0; i < N; i++) index[i] = i == 41 ? 40 : i, rows[i] = a + N * (i % 50), bodies[i].v = i;

  if (fault == 1) {
    // CHECK-DAG: .c:[[#@LINE+1]]: {{.*}} i = 41 overwrites element 40 of 'a', which iteration i = 40 wrote
#pragma hpdl independent
    for (int i = 0; i < N; i++) a[index[i]] = i;
  }
  if (fault == 2) {
    // CHECK-DAG: .c:[[#@LINE+1]]: {{.*}} i = 40 overwrites element 40 of 'a', which iteration i = 41 read
#pragma hpdl independent
    for (int i = N - 1; i >= 0; i--) a[i] = a[index[i]] + 1;
  }
  if (fault == 3) shift(a + 1, a, N);
  if (fault == 4) {
    // CHECK-DAG: .c:[[#@LINE+1]]: {{.*}} i = 50 overwrites element 0 of a row of 'rows', which iteration i = 0 wrote
#pragma hpdl independent
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++) rows[i][j] = i;
  }
  if (fault == 5) {
    // CHECK-DAG: .c:[[#@LINE+1]]: {{.*}} i = 41 reads element 40 of 'bodies', which iteration i = 40 wrote
#pragma hpdl independent
    for (int i = 0; i < N; i++) bodies[i].x = bodies[index[i]].x + bodies[N - 1 - i].v;
  }
  if (fault == 6) {
    // CHECK-DAG: .c:[[#@LINE+1]]: {{.*}} i = 1 overwrites byte 3 of 'text', which iteration i = 0 wrote
#pragma hpdl independent
    for (int i = 0; i < N; i++) memset(text + 3 * i, 'a' + i, 2 * two);
  }
  if (fault == 7) {
    // CHECK-DAG: .c:[[#@LINE+1]]: {{.*}} i = 0, j = 40 overwrites element 0 of 'grid', which iteration i = 0, j = 0 wrote
#pragma hpdl independent collapse(2)
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++) grid[i][j % (20 * two)] = j;
  }
  if (fault == 8) {
    // CHECK-DAG: .c:[[#@LINE+1]]: {{.*}} i = 1 reads element 0 of 'work' before setting it, and gets what iteration i = 0 wrote
#pragma hpdl independent private(work)
    for (int i = 0; i < N; i++) {
      for (int j = i % two; j < N; j++) work[j] = i + j;
      for (int j = 0; j < N; j++) b[i] += work[j];
    }
  }
  if (fault == 9) {
    // CHECK-DAG: .c:[[#@LINE+1]]: {{.*}} i = 41 reads 'last' before setting it, and gets what iteration i = 40 wrote
#pragma hpdl independent private(last)
    for (int i = 0; i < N; i++) {
      if (index[i] == i) last = i;
      b[i] = last;
    }
  }
  if (fault == 10) {
    // CHECK-DAG: .c:[[#@LINE+1]]: {{.*}} i = 41 uses the partial result in 'total', to which iteration i = 40 contributed
#pragma hpdl independent reduction(+ : total)
    for (int i = 0; i < N; i++)
      if (index[i] == i) total += i;
      else b[i] = total;
  }
  if (fault == 11) {
    // CHECK-DAG: .c:[[#@LINE+1]]: {{.*}} i = 0 writes element 64 of 'a', which is outside its 'writes'
#pragma hpdl independent writes(a[i * N:N])
    for (int i = 0; i < N - 1; i++) fill(a + i * N, N + 1, i);
  }
  if (fault == 12) {
    // CHECK-DAG: .c:[[#@LINE+1]]: {{.*}} i = 0 reads element 64 of 'a', which is outside its 'reads'
#pragma hpdl independent reads(a[i * N:N]) writes()
    for (int i = 0; i < N - 1; i++) b[i] = sum(a + i * N, 2 * N);
  }
  if (fault == 13) {
    // CHECK-DAG: .c:[[#@LINE+1]]: {{.*}} i = 0 writes byte 0 of 'total_flux', which is outside its 'writes'
#pragma hpdl independent writes()
    for (int i = 0; i < N; i++) add_flux(i);
  }
  if (fault == 14) {
    // CHECK-DAG: .c:[[#@LINE+1]]: {{.*}} the 'single' writes byte 0 of 'counter', which is outside its 'writes'
#pragma hpdl single writes()
    bump(&counter);
  }
  if (fault == 15) {
    // CHECK-DAG: .c:[[#@LINE+1]]: {{.*}} i = 0 writes element 64 of 'b', which is outside its 'writes'
#pragma hpdl independent writes(b[i * N:N])
    for (int i = 0; i < N - 1; i++) fill_unchecked(b + i * N, N + 1, i);
  }
  if (fault == 16) {
    // CHECK-DAG: .c:[[#@LINE+1]]: {{.*}} a call writes byte {{[0-7]}} of 'work', which is outside the 'writes'
#pragma hpdl independent writes()
    for (int i = 0; i < N; i++) fill_unchecked(work, N, i);
  }
  if (fault == 17) {
    fftw_complex *z = (fftw_complex *)a;
    fftw_plan plan = fftw_plan_dft_1d(N, z, z, FFTW_FORWARD, FFTW_ESTIMATE);
    // CHECK-DAG: .c:[[#@LINE+1]]: {{.*}} i = 1 reads byte 512 of 'z', which iteration i = 0 wrote
#pragma hpdl independent
    for (int i = 0; i < 8; i++) fftw_execute_dft(plan, z + i * N / two, z + i * N / two);
  }
  if (fault == 18) {
    // CHECK-DAG: .c:[[#@LINE+1]]: {{.*}} i = 40 overwrites element 80 of 'b', which iteration i = 41 read
#pragma hpdl independent
    for (int i = N - 1; i >= 0; i--) b[index[i] == i ? 2 * i : 1] += b[2 * index[i]] + 1;
  }
  if (fault == 19) {
    // CHECK-DAG: .c:[[#@LINE+1]]: {{.*}} task = 1 reads element 40 of 'a', which iteration task = 0 wrote
#pragma hpdl tasks
    {
#pragma hpdl task
      a[index[40]] = 1;
#pragma hpdl task
      b[0] = a[index[41]];
    }
  }
  if (fault == 20) {
    // CHECK-DAG: .c:[[#@LINE+1]]: {{.*}} task = 1 writes element 8 of 'b', which is outside its 'writes'
#pragma hpdl tasks
    {
#pragma hpdl task writes(a[0:8])
      fill(a, 8, 1);
#pragma hpdl task writes(b[0:8])
      fill(b, 9, 1);
    }
  }
  if (fault == 21) {
    a[7] = launcher_rank();
    // INPUT: .c:[[#@LINE+1]]: {{.*}} element 7 of 'a' differs between ranks 0 and 2 before the loop
#pragma hpdl independent
    for (int i = 0; i < N; i++) b[i] = a[i];
  }
  if (fault == 22) {
    const double step = launcher_rank();
    // SCALAR: .c:[[#@LINE+1]]: {{.*}} element 1 of 'b' differs between ranks 0 and 1 after the loop
#pragma hpdl independent
    for (int i = 0; i < N; i++) b[i] = step * i;
  }
  return total < 0;
}
