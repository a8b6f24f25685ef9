// Workers make all these calls, and the program cannot tell. A call that it made itself would print a note.
// REQUIRES: farm
// RUN: %in-empty-folder && %farm create work --lease 2 && mkdir one two
// RUN: %cc -fopenmp %s -o serial -lm && %hpdlc -fopenmp --hpdl-openmp %s -o program -lm
// RUN: (cd one && OMP_NUM_THREADS=1 ../serial > output 2>&1) && export HPDL_FARM=%t/work
// RUN: (cd two && OMP_NUM_THREADS=2 ../program > output 2>&1) && diff -r one two
// RUN: %farm status work | grep ' 31 done, 0 failed'
#include <errno.h>
#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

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

static void complain(const char *name) { perror(name); }

static FILE *opened(const char *name) {
  FILE *file = fopen(name, "r+");
  if (file) return file;
  complain(name);
  return NULL;
}

// The usual ways to look at errno need nothing of the caller's.
#pragma hpdl remote
static long careful(int k) {
  if (mkdir(".", 0700) != 0 && errno != EEXIST) return -errno;
  FILE *file = opened(k % 2 ? "shot1" : "missing");
  if (!file) goto failed;
  fclose(file);
  errno = 0;
  const long value = strtol("12", NULL, 10);
  return errno == 0 ? value : -1;
failed:
  return errno;
}

#pragma hpdl remote
static double logarithm(double x) { return lgamma(x); }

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
  struct stat status;
  utime("shot1", &(struct utimbuf){5, 5});
#pragma hpdl independent
  for (int k = 0; k < 6; k++) sum += careful(k);
  sum += logarithm(-0.5) + stat("shot1", &status);
  printf("%d %d %d\n", sum, signgam, status.st_mtime == 5);
}
