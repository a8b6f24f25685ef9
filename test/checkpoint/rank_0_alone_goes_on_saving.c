// RUN: %cc -pthread %s -o %t.serial && %hpdlc -pthread %s -o %t
// RUN: rm -rf %t.dir && mkdir %t.dir && cd %t.dir && %t.serial && mv log expected
// RUN: not env HPDL_CHECKPOINT=saves DIE=1 %mpirun -np 3 %t 2>&1 | FileCheck %s --check-prefix=FIRST
// RUN: env HPDL_CHECKPOINT=saves %mpirun -np 2 %t 2>&1 | FileCheck %s --check-prefix=SECOND
// RUN: diff expected log
// FIRST: rank 0 goes on alone
// SECOND-NOT: step 14
// SECOND: step 15
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static double u[20000];

static void *save(void *unused) {
  FILE *file = fopen("log", "a");
  fprintf(file, "%g %g\n", u[1], u[19999]);
  fclose(file);
  return NULL;
}

static void save_on_a_thread(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, save, NULL);
  pthread_join(thread, NULL);
}

int main(void) {
  for (int t = 0; t < 20; t++) {
#pragma hpdl checkpoint every(5) keep(u)
    if (t == 18 && getenv("DIE")) abort();
    printf("step %d\n", t);
#pragma hpdl independent
    for (int i = 0; i < 20000; i++) u[i] += i;
    if (t >= 7) save_on_a_thread();
  }
}
