// RUN: %compare --ranks 2 %s
// OPENMP: yes
// EXPECT: serial
#include <omp.h>
#include <stdio.h>

static void report(void) { printf("%d %d %d\n", omp_get_level(), omp_get_team_size(2), omp_get_ancestor_thread_num(1)); }

int main(void) {
#pragma omp parallel
#pragma omp parallel for
  for (int i = 0; i < 2; i++) report();
  report();
}
