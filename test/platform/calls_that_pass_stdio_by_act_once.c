// RUN: %compare %s
// RUN: %in-empty-folder && %hpdlc -O2 -D_FORTIFY_SOURCE=2 %s -o fortified && nm fortified | grep __dprintf_chk
// RUN: %cc %s -o %t.serial && %t.serial > %t.expected 2>/dev/null && %mpirun -np 3 ./fortified 2>/dev/null | diff %t.expected -
#include <fcntl.h>
#include <netdb.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>

static void say(int fd, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vdprintf(fd, format, arguments);
  va_end(arguments);
}

int main(void) {
  const int log = open("dprintf.log", O_WRONLY | O_CREAT | O_APPEND, 0644);
  const int length = dprintf(log, "%5000d\n", 1);
  say(1, "%d %d\n", length, dprintf(-1, "nowhere"));
#pragma hpdl independent
  for (int i = 0; i < 60; i++) dprintf(1, "%d\n", i);
  herror("once");
  psiginfo(&(siginfo_t){.si_signo = SIGUSR1, .si_code = SI_KERNEL}, "once");
}
