// Every rank must get the numbers that the serial run gets, since a checkpoint may hold them.
// RUN: %in-empty-folder && %cc %s -o serial && %hpdlc %s -o program && ./serial > expected
// RUN: %mpirun -np 1 ./program | diff expected - && %mpirun -np 3 ./program | diff expected -
//
// Of the launchers, only MPICH's passes on a pipe of the shell's.
// RUN: %if mpich %{ %mpirun -np 2 ./program <(echo 42) | grep -x 'read 42' %}
#include <fcntl.h>
#include <stdio.h>

int main(int argc, char **argv) {
  int fds[20], number = 0;
  long sum = 0;
  for (int k = 0; k < 20; k++) fds[k] = open("/dev/null", O_RDONLY);
#pragma hpdl independent
  for (int i = 0; i < 600; i++) sum += fds[i % 20];
  printf("%d %d %ld\n", fds[0], fds[19], sum);
  if (argc > 1 && fscanf(fopen(argv[1], "r"), "%d", &number) == 1) printf("read %d\n", number);
}
