// Arrays for test/tools/calls.py. They are spread by columns, backwards, so that every rank lacks most of each row,
// and rank 0 lacks its start. Where a rank lacks an element, it holds something else.
#include "peek.h"

#include <stdio.h>
#include <string.h>
#include <wchar.h>

enum { ROWS = 3, N = 96 };
typedef unsigned long Hash;

static double d[ROWS][N], e[ROWS][N], u[ROWS][N], o[ROWS][N];
static int k[ROWS][N], l[ROWS][N];
static char s[ROWS][N], t[ROWS][N], x[ROWS][N], p[ROWS][N];
static wchar_t w[ROWS][N];
static double result, results[ROWS];

// Calls may write these.
#define D d[i]
#define K k[i]
#define S s[i]
#define W w[i]
// They only read these. U is equal to E, and X to T for 80 characters. O is sorted. L holds indices from 8 to 15.
#define E e[j]
#define U u[j]
#define O o[j]
#define L l[j]
#define T t[j]
#define X x[j]
// The name of a file that is the iteration's own.
#define P p[j]

static double number(int row, int c) { return 1 + (c * 37 + row * 11) % 61; }

static char letter(int row, int c) {
  static const char text[] = "125.5 42 ab,cd;Word word 3,4 and some more text, which goes on: the end is near!";
  return c < 80 ? text[c] : c < 84 + row ? (char)('k' + row) : 0;
}

static void spread_arrays(void) {
  result = 0;
  for (int r = 0; r < ROWS; r++) {
    results[r] = 0;
    for (int c = 0; c < N; c++) {
      d[r][c] = -1, e[r][c] = -2, u[r][c] = -3, o[r][c] = -4;
      k[r][c] = l[r][c] = w[r][c] = s[r][c] = t[r][c] = p[r][c] = 0;
      x[r][c] = c < N - 1 ? '?' : 0;
    }
  }
#pragma hpdl independent schedule(static)
  for (int c = N - 1; c >= 0; c--)
    for (int r = 0; r < ROWS; r++) {
      d[r][c] = number(r + 3, c / 2 * 2);
      e[r][c] = u[r][c] = number(r, c);
      o[r][c] = 1 + r + c / 2;
      k[r][c] = (int)number(r + 6, c);
      l[r][c] = 8 + (c * 5 + r) % 8;
      w[r][c] = s[r][c] = letter(r, c + 1);
      t[r][c] = letter(r, c);
      x[r][c] = letter(r + 1, c);
      p[r][c] = c == 0 ? 'f' : c == 1 ? (char)('0' + r) : 0;
    }
}

static Hash mix(Hash hash, double value) {
  Hash bits;
  memcpy(&bits, &value, sizeof bits);
  hash = (hash ^ bits) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 29;
}

static Hash hash_column(int c) {
  Hash hash = mix(0, result);
  for (int r = 0; r < ROWS; r++)
    hash = mix(mix(mix(mix(mix(hash, d[r][c]), k[r][c]), s[r][c]), w[r][c]), results[r]);
  return hash;
}

// Every rank looks at the data, and at its own `result`, and then replicated code does.
static Hash hash_arrays(void) {
  Hash hash = 0;
#pragma hpdl independent schedule(static)
  for (int c = 0; c < N; c++) hash += hash_column(c) * (2 * c + 1);
  for (int c = 0; c < N; c++) hash = hash * 3 + hash_column(c);
  return hash;
}

static void report(int number, Hash hash) {
  printf("\n== %d %lx\n", number, hash);
  fflush(stdout);
}

// The name that P holds, made without it.
#define OWN_NAME char name[] = {'f', (char)('0' + j), 0}

static double file_hash(int j) {
  OWN_NAME;
  unsigned char bytes[2048];
  FILE *file = fopen(name, "r");
  if (!file) return -1;
  double sum = 0;
  for (int c = (int)fread(bytes, 1, sizeof bytes, file); c > 0; c--) sum += c * bytes[c - 1];
  fclose(file);
  return sum;
}

static FILE *output(int j) {
  OWN_NAME;
  return fopen(name, "w+");
}

static double closed(FILE *file, int j) {
  fclose(file);
  return file_hash(j);
}

// The file is shorter than a row, so that reading it leaves the rest of the row as it was.
static FILE *input(int j) {
  FILE *file = output(j);
  fputs("17 2.5 some words\nand a second line\n", file);
  rewind(file);
  return file;
}
