/* The program of the folder format-1/, which release 0.1 has left behind in step 5. Never change its code. */
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  static double u[50];
  double rate = 0.5;
  FILE *log = fopen("log", "w"), *file;
  for (int t = 0; t < 8; t++) {
#pragma hpdl checkpoint every(4)
#pragma hpdl independent
    for (int i = 0; i < 50; i++) u[i] += rate * i;
    fprintf(log, "%g\n", u[t]), fflush(log);
    file = fopen(t < 4 ? "early" : t % 2 ? "late" : "old", "a");
    fprintf(file, "%d\n", t), fclose(file);
    if (t == 5 && getenv("DIE")) _Exit(3);
  }
  printf("%g\n", u[49]);
}
