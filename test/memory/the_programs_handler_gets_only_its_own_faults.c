// RUN: %compare %s
// ALSO: Inputs/elsewhere.c
#include "Inputs/elsewhere.h"

#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 9000 };
static sigjmp_buf escape;
static void *volatile address;

static void simple(int number) { siglongjmp(escape, number); }
static void detailed(int number, siginfo_t *info, void *state) {
  (void)state;
  address = info->si_addr;
  siglongjmp(escape, number);
}

static void sweep_and_read(long *a) {
#pragma hpdl independent
  for (int i = 0; i < N; i++) a[i] += i;
  errno = EDOM;
  const unsigned long sum = digest(a, N * sizeof *a);
  printf("%lu %d\n", sum, errno == EDOM);
}

static void crash(void) {
  if (sigsetjmp(escape, 1) == 0) printf("%lu\n", digest((void *)72, 1));
  printf("caught %p\n", address);
}

int main(void) {
  long *a = calloc(N, sizeof *a);
  signal(SIGSEGV, simple);
  sweep_and_read(a);
  crash();

  static char small[8192];
  sigaltstack(&(stack_t){.ss_sp = small, .ss_size = sizeof small}, NULL);
  struct sigaction action = {.sa_sigaction = detailed, .sa_flags = SA_SIGINFO | SA_ONSTACK}, previous;
  sigaction(SIGSEGV, &action, &previous);
  printf("%d\n", previous.sa_handler == simple);
  sweep_and_read(a);
  crash();

  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, NULL);
  sweep_and_read(a);
}
