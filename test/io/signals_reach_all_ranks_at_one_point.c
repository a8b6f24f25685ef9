// RUN: %compare %s
// RUN: env HPDL_TILES=4x16 %compare --ranks 2 %s
// RUN: %hpdlc -DSPIN %s -o %t && %mpirun -np 2 %t 2>&1 | FileCheck %s
// CHECK-DAG: hpdl: note: {{.*}}has handled a signal far from any loop
// CHECK-DAG: spun 7998000
#include "Inputs/agreed.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t count;
static volatile long sender;
static double cells[4000], counts[4000];

static void note(int number) { count++; }
static void identify(int number, siginfo_t *info, void *state) { sender = info->si_pid; }
static void finish(int number) {
  printf("out of time, %d\n", counts[0] - counts[3999] < 10);
  exit(0);
}
static void soon(void) {
  count = 0;
  setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 30000}}, NULL);
}

static double sweep(void) {
  double sum = 0;
#pragma hpdl independent
  for (int i = 0; i < 4000; i++) sum += cells[i] = i;
  return sum;
}

int main(void) {
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = note}, NULL);
  sweep();
  soon();
#ifdef SPIN
  while (!count) continue;
  printf("spun %.0f\n", sweep());
  return 0;
#endif
  long steps = 0;
  for (; !count; steps++) sweep();
  SHOW_AGREED(steps);
  SHOW(count);

  for (soon(), steps = 0; !count; steps++) {
#pragma hpdl independent
    for (int i = 1; i < 3999; i++) counts[i] = cells[i - 1] + cells[i + 1];
#pragma hpdl independent
    for (int i = 1; i < 3999; i++) cells[i] = 0.5 * counts[i];
  }
  SHOW_AGREED(steps);
  memset(counts, 0, sizeof counts);

  for (soon(), steps = 0; !count; steps++) time(NULL);
  SHOW_AGREED(steps);
  for (soon(); !count;) pause();
  soon();
  SHOW(sleep(20) > 0 && count == 1);

  int ends[2];
  char byte;
  if (pipe(ends) != 0) return 1;
  soon();
  SHOW(read(ends[0], &byte, 1) == -1 && errno == EINTR && count == 1);
  signal(SIGPIPE, note);
  close(ends[0]);
  SHOW(write(ends[1], "x", 1) == -1 && count == 2);

  // The program's own signals and masks work at once.
  sigset_t alarms;
  sigemptyset(&alarms);
  sigaddset(&alarms, SIGALRM);
  raise(SIGALRM);
  SHOW(count);
  sigprocmask(SIG_BLOCK, &alarms, NULL);
  raise(SIGALRM);
  SHOW(count);
  sigprocmask(SIG_UNBLOCK, &alarms, NULL);
  SHOW(count);

  sigaction(SIGCHLD, &(struct sigaction){.sa_sigaction = identify, .sa_flags = SA_SIGINFO | SA_RESTART}, NULL);
  pid_t child = fork();
  if (child == 0) _exit(0);
  waitpid(child, NULL, 0);
  SHOW(sender == child);

  SHOW(signal(SIGALRM, finish) == note);
  for (soon();;) {
#pragma hpdl independent
    for (int i = 0; i < 4000; i++) counts[i]++;
  }
}
