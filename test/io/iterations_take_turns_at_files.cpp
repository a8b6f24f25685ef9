// RUN: %compare %s
// STDIN: seq 20000
#include "Inputs/agreed.h"

#include <iostream>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

// Hidden from the compiler, which would run the loops serially.
static long (*volatile next)(FILE *) = [](FILE *file) {
  long value = -1;
  return fscanf(file, "%ld", &value) == 1 ? value : -1;
};
static long (*volatile nextFromCin)() = [] {
  long value = -1;
  std::cin >> value;
  return value;
};
static long (*volatile append)(FILE *, int) = [](FILE *file, int i) {
  const long at = ftell(file);
  fprintf(file, "%d\n", i * i);
  if (i == 19) fclose(file);
  return at;
};
static void (*volatile startChildren)(int) = [](int i) {
  printf("iteration %d\n", i);
  fflush(stdout);
  FILE *sort = popen("sort -n", "w");
  fprintf(sort, "%d\n%d\n", 100 + i, i);
  pclose(sort);
  char digit[] = {char('0' + i), 0}, echo[] = "echo", *words[] = {echo, digit, nullptr};
  pid_t child;
  posix_spawnp(&child, echo, nullptr, nullptr, words, environ);
  waitpid(child, nullptr, 0);
  if ((child = fork()) == 0) _exit(write(2, digit, 1) != 1);
  waitpid(child, nullptr, 0);
};

static long values[30000];

static long checksum(int count) {
  long sum = 0;
  for (int i = 0; i < count; i++) sum = (sum * 31 + values[i]) % 1000003;
  return sum;
}

int main() {
  SHOW(next(stdin));
#pragma hpdl independent reads() writes()
  for (int i = 0; i < 5000; i++) values[i] = next(stdin);
  SHOW(checksum(5000));
  SHOW(next(stdin));
#pragma hpdl independent reads() writes() schedule(cyclic)
  for (int i = 0; i < 30; i++) values[i] = i % 4 ? next(stdin) : 0;
  SHOW(checksum(30));
#pragma hpdl independent reads() writes()
  for (int i = 0; i < 30000; i++) values[i] = nextFromCin();
  SHOW(checksum(30000));
  SHOW(std::cin.fail());

  FILE *file = fopen("squares", "w");
#pragma hpdl independent reads() writes()
  for (int i = 0; i < 20; i++) values[i] = append(file, i);
  SHOW(checksum(20));
  file = fopen("squares", "r");
  SHOW(next(file));
#pragma hpdl independent reads() writes()
  for (int i = 0; i < 15; i++) values[i] = next(file);
  SHOW(checksum(15));
  SHOW(next(file));

#pragma hpdl independent reads() writes()
  for (int i = 0; i < 6; i++) startChildren(i);
}
