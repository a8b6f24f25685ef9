// RUN: %compare %s --ranks 2,3
// EACH: crash trap
// A handler sees the total that the plain loop has got to, which a relay would have on one rank only.
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { N = 150001 };
static long values[N];
static double total;

static void report(int signal) {
  printf("%d %.0f\n", signal, total);
  fflush(stdout);
  _exit(0);
}

int main(int argc, char **argv) {
  const int crashes = argc > 1 && argv[1][0] == 'c';
  const long *nowhere = argc > 9 ? values : 0;
  signal(crashes ? SIGSEGV : SIGFPE, report);
#pragma hpdl independent
  for (int i = 0; i < N; i++) values[i] = i - 140000;
  if (crashes)
    for (int i = 0; i < N; i++) total += values[i] ? values[i] : *nowhere;
  else
    for (int i = 0; i < N; i++) total += 1000000 / values[i];
  puts("not reached");
}
