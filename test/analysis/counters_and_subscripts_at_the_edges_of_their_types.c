// RUN: %compare %s --ranks 2,3
// FLAGS: -fwrapv -std=gnu17
// EXPECT: same-or-error
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 3000 };
static long a[N], b[N];

static void fill(void) {
#pragma hpdl independent
  for (int i = 0; i < N; i++) a[i] = (i * 7919L + 13) % 1009, b[i] = i % 17;
}

static void show(const char *what) {
  unsigned long digest = 0;
  for (int i = 0; i < N; i++) digest = digest * 31 + a[i] * 1009 + b[i];
  printf("%s %lx\n", what, digest);
  fill();
}

static int next(int *k) { return (*k)++; }
static void put(long *place, long value) { *place = value; }

static void stepped(int end, int step) {
#pragma hpdl independent schedule(cyclic)
  for (int i = 0; i < 30; i++)
    for (int j = 5; j < end; j += step) a[i * 100 + j] = i;
}

static void search(size_t most) {
#pragma hpdl independent
  for (int i = 0; i < 9; i++) {
    long sum = 0;
    for (size_t j = 0; j < most && sum < 1000000; j++) sum += a[j];
    b[i] = sum;
  }
}

static void unequal(int stop, unsigned head, unsigned tail) {
#pragma hpdl independent
  for (int i = 0; i < 9; i++) {
    long sum = 0;
    for (int j = 0; j != stop && sum < 1000000; j++) sum += a[j];
    b[i] = sum;
  }
  show("a bound that is never met");
#pragma hpdl independent
  for (int i = 0; i < 9; i++)
    for (unsigned j = head; j != tail; j++) b[i] += a[j % 2048];
  show("a ring");
  const long *const end = stop < 0 ? NULL : a;
#pragma hpdl independent
  for (int i = 0; i < 9; i++) {
    long sum = 0;
    for (const long *p = a; p != end && sum < 1000000; p++) sum += *p;
    b[i] = sum;
  }
  show("a pointer with no end");
#pragma hpdl independent
  for (int i = 0; i < 9; i++) {
    long sum = 0;
    const long *p = a;
    for (size_t left = stop; left > 0 && sum < 1000000; left--) sum += *p++;
    b[i] = sum;
  }
  show("a huge count");
#pragma hpdl independent
  for (int i = 0; i < 9; i++)
    for (unsigned char j = 200; j <= 255; j++) {
      b[i] += a[2900 - j * 11];
      if (j == 20) break;
    }
  show("a bound beyond the type");
}

static long oldStyle(k) short k;
{ return a[k]; }

static void neverAdds(long *total) {
#pragma hpdl independent
  for (int i = 0; i < N; i++)
    if (a[i] < 0) *total += 1;
}

static void lookUp(int length) {
  static long table[8];
#pragma hpdl independent
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < length; k++) table[k] = a[i];
    b[i] += table[a[i] & 7];
  }
}

int main(void) {
  fill();
#pragma hpdl independent schedule(cyclic)
  for (size_t i = 0; i < 500; i++)
    for (size_t j = i - 2; j <= i + 2; j++) a[N - 1 - (4 * i + j + 2)] = j;
  show("a start that has wrapped");
#pragma hpdl independent
  for (int i = 0; i < 11; i++)
    for (unsigned char k = 250; k != 4; k++) b[i * 250] += a[k * 11 + i];
  show("a narrow counter");
  stepped(3, -1), stepped(50, 7);
  show("a step of either sign");
  search(-1);
  show("a huge bound");
#pragma hpdl independent
  for (int i = 0; i < N; i++) b[i] = a[((i * 1103515245 + 12345) >> 21) + 1024];
  show("signed overflow");
#pragma hpdl independent schedule(cyclic)
  for (int i = 0; i < N / 2; i++) {
    int k = 2 * i;
    put(&a[next(&k)], next(&k));
  }
  show("the order of arguments");
#pragma hpdl independent
  for (int i = 0; i < 9; i++) {
    int k = 0;
    b[i] = a[1400 + 1400 * (-next(&k) + next(&k))];
  }
  show("the order of operands");
  int turn = 0;
  printf("%ld %ld\n", a[2000 * next(&turn)], b[2000 * next(&turn)]);
  unequal(-1, -100U, 50);
#pragma hpdl independent
  for (int i = 0; i < N; i++) {
    const signed char narrow = i;
    b[i] = a[*(const unsigned char *)&narrow * 11];
  }
  show("the other sign");
#pragma hpdl independent
  for (int i = 0; i < N; i++) b[i] = oldStyle(65536 + N - 1 - i);
  show("an old-style definition");
#pragma hpdl independent
  for (int i = 0; i < 9; i++) b[i] = __builtin_constant_p(7) ? a[N - 1] : 0;
  show("a constant");
  const size_t limit = -1 + (size_t)b[0];
  printf("%td\n", (char *)memchr(a, 0xee, limit) - (char *)a);
  static const long constant = 5;
  neverAdds((long *)&constant), neverAdds((long *)8);
  const int ends[] = {N, N - b[0]};
#pragma hpdl independent
  for (int i = 0; i < 9; i++) b[i] = (&a[ends[i & 1]])[-1];
  show("the end of an array");

  struct Extended {
    long count, values[4];
  } *extended = malloc(sizeof *extended + sizeof a);
  long *values = extended->values;
#pragma hpdl independent
  for (int i = 0; i < N; i++) values[i] = i;
#pragma hpdl independent
  for (int i = 0; i < N; i++) b[i] = extended->values[2 * a[i]];
  show("a struct that is longer than its type");
#pragma hpdl independent
  for (int i = 0; i < N; i++) b[i % 7] = a[i];
  show("the last of many writes");
#pragma hpdl independent
  for (int i = 0; i < N; i++) {
    int wrapped = i - 1500;
    wrapped %= 2048U;
    b[i] = a[wrapped];
  }
  show("an assignment that computes without a sign");
  long(*rows)[10][300] = (long(*)[10][300])a;
#pragma hpdl independent
  for (int i = 0; i < 9; i++) b[i] = (&(*rows)[ends[i & 1] / 300][0])[-1];
  show("the row after the last");
  lookUp(8), lookUp(4);
  show("a temporary that was longer before");
}
