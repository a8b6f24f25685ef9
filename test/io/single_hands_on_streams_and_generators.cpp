// RUN: %compare %s
// STDIN: seq 10000
#include "Inputs/agreed.h"

#include <cstdlib>
#include <iostream>
#include <sys/stat.h>
#include <unistd.h>

static long next_in(FILE *file) {
  long x = -1;
  return fscanf(file, "%ld", &x) == 1 ? x : -1;
}

int main() {
  FILE *file = fopen("numbers", "w+");
  fputs("1 ", file);
#pragma hpdl single
  for (int i = 2; i < 3000; i++) fprintf(file, "%d ", i);
  SHOW(ftell(file));
  rewind(file);
  SHOW(next_in(file));
  SHOW(next_in(stdin));

  long sum = 0;
#pragma hpdl single
  sum = next_in(file) + next_in(stdin) + rand() + lrand48();
  SHOW(sum);
  SHOW(next_in(file));
  SHOW(next_in(stdin));
  SHOW(rand());
  SHOW(drand48() * 1e9);

#pragma hpdl single
  for (int i = 0; i < 2000; i++) sum += next_in(file) + next_in(stdin);
  SHOW(next_in(file));
  SHOW(next_in(stdin));

#pragma hpdl single
  {
    while (next_in(file) > 0) sum++;
    for (long x; std::cin >> x;) sum += x;
  }
  SHOW(sum);
  SHOW(feof(file));
  SHOW(std::cin.eof());

  // hpdlc would run the block on every rank if it saw these calls.
  int (*volatile finish)(FILE *) = fclose, (*volatile enter)(const char *) = chdir;
#pragma hpdl single writes()
  {
    finish(file);
    if (mkdir("folder", 0777) || enter("folder")) abort();
  }
#pragma hpdl independent
  for (int i = 0; i < 4; i++) {
    char name[] = {char('a' + i), 0};
    fclose(fopen(name, "w"));
  }
}
