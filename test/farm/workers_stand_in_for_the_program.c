// Workers make all these calls, and the program cannot tell. A call that it made itself would print a note.
// REQUIRES: farm
// RUN: %in-empty-folder && %farm create work --lease 2 && mkdir one two
// RUN: %cc -fopenmp %s -o serial && %hpdlc -fopenmp --hpdl-openmp %s -o program
// RUN: (cd one && OMP_NUM_THREADS=1 ../serial > output 2>&1) && export HPDL_FARM=%t/work
// RUN: (cd two && OMP_NUM_THREADS=2 ../program > output 2>&1) && diff -r one two
// RUN: %farm status work | grep ' 24 done, 0 failed'
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int process;

#pragma hpdl remote
static int square(int k) { return k * k; }

#pragma hpdl remote
static void chatter(int k) {
  printf("buffered %d\n", k);
  fprintf(stderr, "error %d\n", k);
  if (k % 2) fflush(stdout);
  if (write(STDOUT_FILENO, "direct\n", 7) != 7) abort();
  printf("the same process: %d\n", getpid() == process);
}

#pragma hpdl remote
static void store(int k) {
  char folder[] = "draftsXXXXXX", draft[64], name[32];
  sprintf(draft, "%s/XXXXXX", mkdtemp(folder));
  const int fd = mkstemp(draft);
  sprintf(name, "shot%d", k);
  if (dprintf(fd, "%d\n", k) < 0 || close(fd) != 0 || rename(draft, name) != 0 || rmdir(folder) != 0) abort();
}

#pragma hpdl remote
static int count(void) {
  glob_t found;
  return glob("shot*", 0, NULL, &found) == 0 ? found.gl_pathc : 0;
}

int main(void) {
  int sum = 0;
  process = getpid();
#pragma omp parallel for reduction(+ : sum)
  for (int k = 0; k < 6; k++) sum += square(k);
#pragma hpdl independent
  for (int k = 0; k < 6; k++) chatter(k);
#pragma hpdl independent
  for (int k = 0; k < 6; k++) store(k);
#pragma hpdl independent
  for (int k = 0; k < 6; k++) sum += count();
  printf("%d\n", sum);
}
