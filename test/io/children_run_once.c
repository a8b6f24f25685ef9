// RUN: %compare %s
#include "Inputs/agreed.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int spread[100000];

int main(int argc, char **argv) {
  if (argc > 1) return puts("a child is no rank") < 0;
  char command[4096];
  snprintf(command, sizeof command, "'%s' child >> log; exit 3", argv[0]);
  SHOW(system(command));

  FILE *from = popen("seq 5000; exit 2", "r");
  long sum = 0;
  for (long x; fscanf(from, "%ld", &x) == 1;) sum += x;
  SHOW(sum);
  SHOW(pclose(from));

  FILE *to = popen("sort -n >> log", "w");
  fputs("-1\n", to);
#pragma hpdl independent
  for (int i = 0; i < 3000; i++) fprintf(to, "%d\n", i * 7 % 3000);
  SHOW(pclose(to));

  int ends[2], status = 0;
  char letter = 0;
  SHOW(pipe(ends));
#pragma hpdl independent
  for (int i = 0; i < 100000; i++) spread[i] = i;
  fflush(stdout);
  pid_t child = fork();
  if (child == 0) _exit(system("echo forked >> log") + (int)write(ends[1], &spread[90001], 1));
  SHOW(read(ends[0], &letter, 1) + letter);
  SHOW(waitpid(child, &status, 0) == child ? status : -1);

  fflush(stdout);
#pragma hpdl independent
  for (int i = 0; i < 4; i++) {
    char echo[32];
    snprintf(echo, sizeof echo, "echo from iteration %d", i);
    if (system(echo)) abort();
  }
  return 0;
}
