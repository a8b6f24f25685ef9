// RUN: %compare %s --ranks 2,3,7
#include <stdio.h>
#include <stdlib.h>

static double results[700];
static int done[20];

static void save(void) {
  for (int i = 0; i < 700; i += 9) printf("%g\n", results[i]);
  for (int i = 0; i < 20; i++) printf("%d\n", done[i]);
}

int main(void) {
  atexit(save);
  for (int pass = 0; pass < 2; pass++)
#pragma hpdl independent
    for (int i = 0; i < 700; i++) {
      if (pass == 1 && i == 290) exit(3);
      results[i] += i;
      done[i / 35] += 1;
    }
}
