// RUN: %cc -O2 %s -o %t && %t > %t.serial
// RUN: %hpdlc -O2 %s -o %t
// RUN: %cc -shared -fPIC %S/Inputs/watch_direct_reads.c -o %t.so
// RUN: export OMPI_MCA_btl_vader_single_copy_mechanism=none UCX_TLS=self,posix
// RUN: %mpirun -np 2 env LD_PRELOAD=%t.so %t 2> %t.log | diff %t.serial -
// RUN: %if may-read-processes %{ FileCheck %s < %t.log %}
// RUN: env HPDL_MESSAGE_LIMIT=4500001 %mpirun -np 3 %t | diff %t.serial -
// RUN: %mpirun -np 2 env FORBID=1 LD_PRELOAD=%t.so %t | diff %t.serial -
// CHECK: read directly
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  const int ny = 2203, nx = 2501;
  unsigned long (*a)[nx] = malloc(ny * sizeof *a), sum = 0;
#pragma hpdl decompose a(block, *)
#pragma hpdl independent
  for (int i = 0; i < ny; i++)
    for (int j = 0; j < nx; j++) a[i][j] = i * 31 + j * j;
#pragma hpdl decompose a(*, block)
#pragma hpdl independent
  for (int j = 0; j < nx; j++) a[ny - 1][j] += a[j % (ny - 1)][j];
#pragma hpdl decompose a(block, *)
#pragma hpdl independent
  for (int i = 0; i < ny; i++)
    for (int j = 0; j < nx; j++) sum += a[i][j] * (i + 3 * j + 1);
  printf("%lu\n", sum);
  return 0;
}
