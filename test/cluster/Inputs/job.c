// Appends a line to the file `runs`, and does what its first argument says.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

int main(int argc, char **argv) {
  const char *what = argv[1];
  FILE *runs = fopen("runs", "a");
  fprintf(runs, "%s\n", what);
  fclose(runs);
  long sum = 0;
#pragma hpdl independent
  for (int i = 0; i < 600; i++) sum += i;

  if (strcmp(what, "alone") == 0) socketpair(AF_UNIX, SOCK_STREAM, 0, (int[2]){0});
  if (strcmp(what, "read") == 0 || strcmp(what, "alone") == 0)
    for (sum = 0; getchar() != EOF;) sum++;
  if (strcmp(what, "system") == 0) return system(argv[2]) != 0;
  const int exits = strcmp(what, "exit") == 0, crashes = strcmp(what, "crash") == 0;
#pragma hpdl single
  if (crashes) raise(SIGSEGV);
#pragma hpdl local
  if (exits && atoi(getenv("SLURM_PROCID")) == 1) exit(3);
  printf("%ld\n", sum);
}
