/* It takes orders from the environment: NAME=STEP is an event in that step, and with ONCE it happens only once. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

static double u[2000];

static int ordered(const char *name, int step) {
  if (!getenv(name) || atoi(getenv(name)) != step) return 0;
  /* What a child makes is not rolled back. */
  return !getenv("ONCE") || (access(getenv("ONCE"), F_OK) != 0 && system("mkdir -p \"$ONCE\"") == 0);
}

int main(int argc, char **argv) {
  const int steps = atoi(argv[argc - 1]);
  int rate = 1;
  if (scanf("%d", &rate) == 1) printf("rate %d\n", rate);
  if (steps == 0) return fputs("usage\n", stderr), 2;
  for (int t = 0; t < steps; t++) {
#pragma hpdl checkpoint keep()
    struct timeval now;
#pragma hpdl independent
    for (int i = 0; i < 2000; i++) u[i] += rate * i;
    printf("%g%c", u[1999], t % 3 == 2 ? '\n' : ' ');
    gettimeofday(&now, NULL);
    if (getenv("TIMES") && t % 3 == 2) printf("took %ld us\n", (long)now.tv_usec);
    fflush(stdout);
    if (ordered("KILL", t)) raise(SIGKILL);
    if (ordered("ABORT", t)) abort();
    if (ordered("EXIT", t)) exit(7);
    if (ordered("WARN", t)) raise(SIGUSR1);
    if (getenv("SLOW") && access("hurry", F_OK) != 0) usleep(atoi(getenv("SLOW")));
  }
  puts("end");
  return 0;
}
