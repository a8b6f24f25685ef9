// RUN: %compare %s --ranks 2,3,5
// Plain code that copies spread data, in ways that make one copy depend on another, or on the values.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 1013 };
static double *a, *b, seen;

static void shift(void) { for (int i = 0; i < N - 1; i++) a[i] = a[i + 1]; }
static void smear(void) { for (int i = 1; i < N; i++) a[i] = a[i - 1]; }
static void reverse(void) { for (int i = 0; i < N; i++) b[i] = a[N - 1 - i]; }
static void overlap(void) { memmove(a + 400, a, 600 * sizeof *a); }
static void rotate(void) { for (int i = 0; i < 300; i++) b[i] = a[i], a[i] = a[i + 700], a[i + 700] = b[i]; }
static void look(void) { for (int i = 0; i < 300; i++) b[i] = a[i + 700], seen += b[i]; }
static void keep(void) { for (int i = 0; i < 300; i++) seen += b[i] = a[i + 700]; }
static void choose(void) { for (int i = 0; i < N; i++) if (a[i] > 5) b[i] = a[i]; }
static void stop(void) { for (int i = 0; i < N; i++) { if (seen + i > 900) return; b[i] = 0; } }
static void one(void) { memcpy(&seen, a + N - 2, sizeof seen); }
static void leave(void) { for (int i = 0; i < N; i++) { b[i] = 1; if (i == 500) exit(0); } }

static void fill(int step) {
#pragma hpdl independent
  for (int i = 0; i < N; i++) a[i] = (i * 7 + step) % 13, b[i] = i + step;
}

static void show(void) {
  long sum = 0;
#pragma hpdl independent
  for (int i = 0; i < N; i++) sum += (long)(a[i] + 31 * b[i]) * (i % 17);
  printf("%ld %g\n", sum, seen);
}

#define TRY(step, code) fill(step); code; show()

int main(void) {
  a = malloc(N * sizeof *a), b = malloc(N * sizeof *b);
  atexit(show);
  TRY(0, stop());
  TRY(1, shift());
  TRY(2, smear());
  TRY(3, reverse());
  TRY(4, overlap());
  TRY(5, rotate());
  TRY(6, look());
  TRY(7, keep());
  TRY(8, choose());
  TRY(9, one());
  fill(10);
  // Enough of them in a row to make the runtime fetch the whole array.
  for (int k = 0; k < 400; k++) {
    if (k < 0) fill(k);
    b[k] = a[N - 1 - k];
  }
  show();
  TRY(11, leave());
}
