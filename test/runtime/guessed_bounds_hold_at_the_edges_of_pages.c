// Each loop has its own seeded shift, which takes its writes a little or a lot beyond their rows.
// RUN: %compare %s --ranks 2,3,7
// EACH: 1 2 3
#include <stdio.h>
#include <stdlib.h>

enum { N = 601, SPARE = 3000 };
struct Odd {
  short a;
  char b, c[3];
};

static int slot(int i, int most, int shift) {
  int at = 0;
  for (int k = i; k % 13 != 0; k += 5) at++;
  return (int)(at / 12.0 * (most - 1) + shift);
}

#define TRIAL(Type, member)                                                                        \
  do {                                                                                             \
    const int most = 13 + rand() % 40, size = N * most + 2 * SPARE;                                \
    const int shift = rand() % (rand() % 2 ? 2 * SPARE : 400) * (rand() % 2 ? 1 : -1) / 2;         \
    Type *block = calloc(size, sizeof *block), *rows = block + SPARE;                              \
    _Pragma("hpdl independent") for (int k = 0; k < size; k++) block[k] member = k % 3;            \
    for (int step = 0; step < 2; step++) {                                                         \
      _Pragma("hpdl independent") for (int i = 0; i < N; i++)                                      \
          rows[i * most + slot(i, most, shift)] member = (i + step) % 2 * 9;                       \
    }                                                                                              \
    long sum = 0;                                                                                  \
    for (int k = 0; k < size; k++) sum += block[k] member * (k % 997 + 1L);                        \
    printf("%ld\n", sum);                                                                          \
    free(block);                                                                                   \
  } while (0)
#define TRIALS TRIAL(int, ); TRIAL(long, ); TRIAL(struct Odd, .a); TRIAL(struct Odd, .c[2]); TRIAL(char, )

int main(int argc, char **argv) {
  srand(atoi(argv[argc - 1]));
  TRIALS;
  TRIALS;
}
