// RUN: %in-empty-folder && %cc %S/Inputs/prterun.c -o prterun && %cc %s -o serial && %hpdlc %s -o program
// RUN: seq 100000 > input && ./serial 100000 < input > expected
// RUN: ./prterun ./serial 999999 < input > damaged && not cmp expected damaged
// RUN: ./prterun ./program 999999 < input | diff expected -
// RUN: %if open-mpi %{ %mpirun -np 2 ./program 999999 < input | diff expected - %}
//
// The pieces of a pipe are beyond repair, but they do no harm unless the program gets that far.
// RUN: not ./prterun ./program 999999 < <(cat input) 2> errors | count 0
// RUN: grep 'hpdl: .* may have damaged the standard input' errors
// RUN: ./prterun ./program 10 < <(cat input) | grep -x '10 55'
// RUN: seq 5000 | ./prterun ./program 999999 | grep -x '5000 12502500'
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv) {
  static long numbers[999999];
  long count = 0, sum = 0;
  for (; count < atol(argv[1]) && scanf("%ld", &numbers[count]) == 1; count++)
    if (count % 2000 == 0 && count < 20000) usleep(10000);
#pragma hpdl independent
  for (long i = 0; i < count; i++) sum += numbers[i];
  printf("%ld %ld\n", count, sum);
  return wait(NULL) != -1;
}
