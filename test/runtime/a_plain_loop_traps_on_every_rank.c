// RUN: %compare %s --ranks 2,3
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static long divisor[3000], quotient[3000];

static void report(int number) {
  printf("trap %d after %ld\n", number, quotient[2000]);
  fflush(stdout);
  _exit(0);
}

int main(void) {
  signal(SIGFPE, report);
#pragma hpdl independent
  for (int i = 0; i < 3000; i++) quotient[i] = divisor[i] = 2500 - i;
  for (int i = 0; i < 3000; i++) quotient[i] = 5000 / divisor[i];
}
