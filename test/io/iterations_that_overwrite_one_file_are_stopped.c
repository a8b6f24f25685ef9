// RUN: rm -rf %t && mkdir %t && cd %t && %hpdlc -Werror %s -o program
// RUN: not %mpirun -np 2 ./program w w 2>&1 | FileCheck %s
// RUN: not %mpirun -np 3 ./program w a 2>&1 | FileCheck %s
#include <stdio.h>

int main(int argc, char **argv) {
  // CHECK: stopped.c:[[@LINE+1]]: hpdl: iterations on different ranks overwrite each other in {{.*}}/scratch.txt;
#pragma hpdl independent
  for (int i = 0; i < 12; i++) {
    FILE *file = fopen("scratch.txt", argv[i == 0 ? 1 : 2]);
    fprintf(file, "%d\n", i);
    fclose(file);
  }
}
