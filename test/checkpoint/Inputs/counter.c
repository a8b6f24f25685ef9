/* The program of the stored save, so a change to its code needs a new one. It takes its orders from the
   environment, which is not part of a save: SIZE, and NAME=STEP for an event at the end of that step. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int ordered(const char *name, int step) { return getenv(name) && atoi(getenv(name)) == step; }

int main(void) {
  const int n = getenv("SIZE") ? atoi(getenv("SIZE")) : 100;
  int *a = calloc(n, sizeof *a), *b = calloc(n, sizeof *b);
  FILE *log = fopen("log.txt", "w");
  fprintf(log, "start\n");
  for (int t = 0; t < 9; t++) {
#pragma hpdl checkpoint every(2) keep()
    const int noise = rand() % 100;
#pragma hpdl independent
    for (int i = 0; i < n; i++) b[i] = a[(i + 1) % n] + i * noise;
    int *old = a;
    a = b, b = old;
    fprintf(log, "%d %d\n", t, a[t]);
    fflush(log);
    if (ordered("FULL", t) && symlink("/dev/full", "saves/saving.tmp") != 0) return 2;
    if (ordered("RIVAL", t) && system("RIVAL=-1 ./counter") == 0) return 2;
    if (ordered("USR1", t)) raise(SIGUSR1);
    if (ordered("TERMINATE", t)) raise(SIGTERM);
    if (ordered("FAIL", t)) exit(3);
  }
  printf("%d\n", a[0]);
  return 0;
}
