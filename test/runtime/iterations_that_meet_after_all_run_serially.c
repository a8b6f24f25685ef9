// In each loop, what an iteration does depends on an earlier one in a way that leaves no trace on its own rank.
// RUN: %compare %s --ranks 2,3
// EXPECT: same-or-error
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 600 };
static int key[N], values[N], *list[N];

static void setError(int value) { errno = value; }
static void (*volatile unseen)(int) = setError;

static void setErrorsUnseen(void) {
#pragma hpdl independent writes(values)
  for (int i = 0; i < N; i++) unseen(i < 100 ? EDOM : ERANGE);
}

int main(void) {
  for (int i = 0; i < N; i++) key[i] = i * 7 % 11, values[i] = i < 100, list[i] = i <= 100 ? &values[i] : NULL;

  static unsigned bits[4];
#pragma hpdl independent
  for (int i = 0; i < 60; i++) bits[key[i] % 4] = bits[key[i] % 4] * 2 + (i < 10);
  printf("%u %u\n", bits[0], bits[3]);

  static int best[N];
#pragma hpdl independent
  for (int i = 0; i < N; i++)
    if (key[i] > key[best[key[i] % 3]]) best[key[i] % 3] = i;
  printf("%d %d %d\n", best[0], best[1], best[2]);

  int flag = 0;
#pragma hpdl independent
  for (int i = 0; i < N; i++) {
    if (i == 10) flag = 2;
    if (i == N - 10) flag = 0;
  }

  int all = 1, divides = 1;
#pragma hpdl independent
  for (int i = 0; i < N; i++) all = all && *list[i];
#pragma hpdl independent
  for (int i = 0; i < N; i++) divides = divides && 100 / (values[i] + (i == 100) * 999);
  printf("%d %d %d\n", flag, all, divides);
  long *short_one = calloc(3000, sizeof(long));
  short_one[2999] = all = 1;
#pragma hpdl independent
  for (int i = 0; i < 2000000; i++) all = all && short_one[i] == 0;
  printf("%d\n", all);

  // All iterations pick the same elements, and the last one stores what was there before.
  static long picked[4][N];
#pragma hpdl independent
  for (int i = 0; i < N; i++) picked[0][(int)(key[i] / 20.0)] = values[i];
#pragma hpdl independent schedule(cyclic, 50)
  for (int i = 0; i < N; i++)
    for (int k = 0; k < 4; k++) picked[1][(key[i] + k) % 4 ^ 1] = k == 0 && values[i];
#pragma hpdl independent schedule(dynamic, 50)
  for (int i = 0; i < N; i++) picked[2][i * 7 % 11 - key[i]] = values[i];
#pragma hpdl independent
  for (int i = 0; i < N; i++)
    for (int k = 0; k * k < 9; k++) picked[3][(key[i] ^ 1) / 20 + k] = i < N - 10;
  for (int row = 0; row < 4; row++)
    printf("%ld %ld %ld %ld\n", picked[row][0], picked[row][1], picked[row][2], picked[row][3]);

  // They set many, in an inner loop of unknown length. Each is changed by one rank at most.
  static long many[2][N];
  long total = 0;
  int slot = 0, most = 0;
#pragma hpdl independent
  for (int i = 0; i < N; i++) {
    for (int k = 0; k * k < 250000; k++) many[0][(key[i] ^ 1) / 20 + k] = i < 200 || (i == N - 1 && k == 0);
    total += slot += 3;
    if (key[i] + i > key[most] + most) most = i;
  }
#pragma hpdl independent schedule(dynamic, 50)
  for (int i = 0; i < N; i++)
    for (int k = 0; k * k < 250000; k++) many[1][(key[i] ^ 1) / 20 + k] = i == 49;
  printf("%ld %ld %ld %ld %d %d\n", many[0][0], many[0][7], many[1][7], total, slot, most);

  // Other writes make many changes beside such a temporary.
  static struct {
    long own, last;
  } pairs[N];
  long *arena = calloc(2 * N, sizeof *arena), *spare = arena + N;
#pragma hpdl independent
  for (int i = 0; i < N; i++) pairs[(int)(key[i] / 20.0)].last = values[i], pairs[i * 7 % N].own = i + 1;
#pragma hpdl independent
  for (int i = 0; i < N; i++) spare[(int)(key[i] / 20.0)] = values[i], arena[i] = i + 1;
  printf("%ld %ld %ld %ld\n", pairs[0].last, pairs[N - 7].own, spare[0], arena[N - 1]);

  // These subscripts only seem to move.
  long *seeming = calloc(4000, sizeof *seeming);
#pragma hpdl independent
  for (int i = 0; i < N; i++) picked[0][i - i % N] = i < 350;
#pragma hpdl independent
  for (int i = 0; i < 400; i++) seeming[i - (int)(i * 1.0)] = i < 250;
  printf("%ld %ld\n", picked[0][0], seeming[0]);

  // All the rows of a table are one, and two names lead to one place.
  static long *same[N];
  long *alias = picked[2];
  for (int i = 0; i < N; i++) same[i] = picked[1];
#pragma hpdl independent
  for (int i = 0; i < N; i++) same[i][9 + (int)(key[i] / 20.0)] = i < 350;
#pragma hpdl independent
  for (int i = 0; i < N; i++)
    if (i < 350)
      picked[2][8] = picked[2][9 + (int)(key[i] / 20.0)] = 1;
    else
      alias[8] = alias[9 + (int)(key[i] / 20.0)] = 0;
  int raised = 0, *lowered = &raised;
#pragma hpdl independent
  for (int i = 0; i < N; i++)
    if (i < 350)
      raised = 1;
    else
      *lowered = 0;
  printf("%ld %ld %ld %d\n", picked[1][9], picked[2][8], picked[2][9], raised);

  // These start from the old errno, since they may look at it, and the last iteration sets it back.
  errno = ERANGE;
  setErrorsUnseen();
  printf("%d\n", errno);
#pragma hpdl independent
  for (int i = 0; i < N; i++) {
    if (key[i] < 0) perror("key");
    setError(i < 100 ? EDOM : ERANGE);
  }
  printf("%d\n", errno);

  // The second loop sets less of the temporary than it reads.
  long work[8], out[N];
#pragma hpdl independent
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < 8; k++) work[k] = i + k;
    out[i] = work[key[i] % 8];
  }
#pragma hpdl independent
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < 4; k++) work[k] = i;
    out[i] += work[key[i] % 8];
  }
  long sum = 0;
  for (int i = 0; i < N; i++) sum += out[i];
  printf("%ld\n", sum);
}
