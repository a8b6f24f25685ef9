// scan SHOTS MILLISECONDS [GAIN]: a loop of remote calls that read a global and the file `offset`, print, write a
// file each, and append to one. Each also prints on standard error where and when it ran.
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#ifndef MARK
#define MARK ""
#endif

enum { N = 50 };
static double gains[N];

#pragma hpdl remote writes(spectrum[0 : n])
int analyse(int shot, double *spectrum, int n, int milliseconds) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  fprintf(stderr, "call %d in %d at %ld.%09ld\n", shot, gettid(), (long)now.tv_sec, now.tv_nsec);
  usleep(1000 * milliseconds);
  int offset = 0;
  FILE *file = fopen("offset", "r");
  if (file && (fscanf(file, "%d", &offset) != 1 || fclose(file) != 0)) exit(3);
  for (int k = 0; k < n; k++) spectrum[k] = gains[k] * shot + offset;
  char name[32];
  snprintf(name, sizeof name, "shot%d.txt", shot);
  file = fopen(name, "w");
  fprintf(file, "%g\n", spectrum[n - 1]);
  fclose(file);
  file = fopen("all.txt", "a");
  fprintf(file, "%d: %g\n", shot, spectrum[1]);
  fclose(file);
  printf("shot %d" MARK "\n", shot);
  return shot % 7;
}

// The rest is for tickets from a command line.

#pragma hpdl remote
double add(int whole, double part) {
  printf("adding\n");
  return whole + part;
}

#pragma hpdl remote
const char *echo(const char *text) {
  printf("%s\n", text);
  return text;
}

#pragma hpdl remote
int worker(void) { return getppid(); }

#pragma hpdl remote
double gain(int k) { return gains[k]; }

// It ends only when the file `gate` is there, and leaves a line in `passed`.
#pragma hpdl remote
int pass(const char *gate) {
  while (access(gate, F_OK) != 0) usleep(10000);
  FILE *file = fopen("passed", "a");
  fprintf(file, "%s\n", gate);
  fclose(file);
  return getppid();
}

// No worker can record what a command does. This one starts by leaving a line in `begun`.
#pragma hpdl remote
int shell(const char *command) {
  FILE *file = fopen("begun", "a");
  fputs("once\n", file);
  fclose(file);
  return system(command);
}

// It adds 1 to the number in the file `count`.
#pragma hpdl remote
int increment(void) {
  int count = 0;
  FILE *file = fopen("count", "r+");
  if (fscanf(file, "%d", &count) != 1) exit(3);
  usleep(50000);
  rewind(file);
  fprintf(file, "%d\n", count + 1);
  return fclose(file);
}

#pragma hpdl remote
int crash(const char *words) {
  if (access("mended", F_OK) == 0) return 1;
  printf("%s\n", words);
  abort();
}

int main(int argc, char **argv) {
  const int shots = atoi(argv[1]), milliseconds = atoi(argv[2]);
  if (shots == 0) {
    printf("before\n");
    fflush(stdout);
    return crash("last words");
  }
  for (int k = 0; k < N; k++) gains[k] = k + (argc > 3 ? atof(argv[3]) : 0.5);
  double(*spectra)[N] = malloc(shots * sizeof *spectra);
  remove("all.txt");
  long total = 0;
#pragma hpdl independent
  for (int s = 0; s < shots; s++) {
    total += analyse(100 + s, spectra[s], N, milliseconds);
    printf("after %d: %g\n", s, spectra[s][3]);
  }
  double sum = 0;
  for (int s = 0; s < shots; s++) sum += spectra[s][s % N];
  printf("total %ld, sum %g\n", total, sum);
  return 0;
}
