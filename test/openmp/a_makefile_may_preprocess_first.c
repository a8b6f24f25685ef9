// RUN: %cc %s -o %t.serial && %t.serial > %t.expected
// RUN: %hpdlc --hpdl-openmp -E %s > %t.2.c && %hpdlc --hpdl-openmp %t.2.c -o %t
// RUN: %mpirun -np 2 %t | diff - %t.expected
// RUN: %hpdlc --hpdl-openmp -E %s > %t.i && %hpdlc --hpdl-openmp %t.i -o %t
// RUN: %mpirun -np 2 %t | diff - %t.expected
int printf(const char *, ...);

static int n = 100;
// A second expansion would change this.
#define n (n + 1)

int main(void) {
  long sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++) sum += i;
  printf("%ld\n", sum);
}
