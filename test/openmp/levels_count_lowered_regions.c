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

  // What a region or a task sets ends with it.
  omp_sched_t kind;
  int chunk;
  omp_set_schedule(omp_sched_dynamic, 4);
#pragma omp parallel
  {
    omp_set_schedule(omp_sched_guided, 9);
#pragma omp task
    omp_set_dynamic(1);
#pragma omp taskwait
    omp_get_schedule(&kind, &chunk);
    printf("%d %d\n", chunk, omp_get_dynamic());
  }
  omp_get_schedule(&kind, &chunk);
  printf("%d\n", chunk);
}
