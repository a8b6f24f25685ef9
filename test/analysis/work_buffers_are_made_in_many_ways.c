// Each iteration uses another length of its buffer, so a loop is shared only if nothing reads the buffer afterwards.
// RUN: %compare %s --ranks 2,3
// RUN: %hpdlc -fsyntax-only -DSEEN %s 2>&1 | FileCheck %s --implicit-check-not warning:
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { n = 203, tile = 16 };
static double a[n];
static double *latest;

#define REVERSE_TILES(work)                                                                                  \
  _Pragma("hpdl independent") for (int first = 0; first < n; first += tile) {                                \
    const int length = n - first < tile ? n - first : tile;                                                  \
    for (int j = 0; j < length; j++) work[j] = a[first + j];                                                 \
    for (int j = 0; j < length; j++) a[first + j] += work[length - 1 - j];                                   \
  }

static void *checked(size_t bytes) {
  void *block = malloc(bytes);
  if (block == NULL) exit(1);
  memset(block, 0, bytes);
  return block;
}

static void *aligned(size_t bytes) {
  void *block;
  if (posix_memalign(&block, 64, bytes)) block = NULL;
  return block;
}

static double *few(int count) { return checked(8 * count); }

static void wrapped(void) {
  double *one = checked(8 * tile), *two, *three = few(tile);
  two = aligned(8 * tile);
  REVERSE_TILES(one)
  REVERSE_TILES(two)
  REVERSE_TILES(three)
  free(one), free(two), free(three);
}

static void carved(void) {
  double *all, *second;
  if (posix_memalign((void **)&all, 64, 16 * tile)) exit(1);
  second = all + tile;
  REVERSE_TILES(second)
  free(all);
}

static void filled(void) {
  double *work = malloc(8 * tile);
  for (int round = 0; round < 2; round++) {
    memset(work, 0, 8 * tile);
    work[3] = round;
    REVERSE_TILES(work)
  }
  free(work);
}

#ifdef SEEN
static void *remembered(size_t bytes) {
  void *block = malloc(bytes);
  latest = block;
  return block;
}

static void *pooled(void) {
  static double pool[tile];
  return pool;
}

double seen(void) {
  double *kept = remembered(8 * tile), *shared = pooled(), *whole = malloc(16 * tile), *part;
  double *cleared = malloc(8 * tile), *result, *inner, *outer;
  part = whole + tile;
  result = memset(cleared, 0, 8 * tile);
  outer = ({ inner = malloc(8 * tile); });
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially
  REVERSE_TILES(kept)
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially
  REVERSE_TILES(shared)
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially
  REVERSE_TILES(part)
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially
  REVERSE_TILES(cleared)
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially
  REVERSE_TILES(inner)
  return latest[12] + ((double *)pooled())[12] + whole[tile + 12] + result[12] + outer[12];
}
#endif

int main(void) {
  for (int i = 0; i < n; i++) a[i] = i * i % 17;
  wrapped();
  carved();
  filled();
  for (int i = 0; i < n; i++) printf("%g\n", a[i]);
}
