// RUN: %compare %s --ranks 2,3
// EXPECT: same-or-error
// ARGS: w
// EACH: w a
#include <stdio.h>

int main(int argc, char **argv) {
#pragma hpdl independent
  for (int i = 0; i < 12; i++) {
    FILE *file = fopen("scratch.txt", argv[i == 0 ? 1 : 2]);
    fprintf(file, "%d\n", i);
    fclose(file);
  }
}
