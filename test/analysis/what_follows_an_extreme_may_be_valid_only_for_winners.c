// A rank's first candidate always wins there, although the serial loop passes over it.
// RUN: %compare %s --ranks 2,4
// RUN: %hpdlc -fsyntax-only %s 2>&1 | FileCheck %s --implicit-check-not warning:
// EXPECT: serial
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { n = 100 };
static int score[n], count[n], total[n], far[n], order[n];
static struct Item {
  int score, id;
} *items[n], *all[n];

static int mean(int i) { return total[i] / count[i]; }

int main(void) {
  for (int i = 0; i < n; i++) {
    const int empty = i > 0 && i % 25 == 0;
    score[i] = empty ? 0 : 1 + i * 7 % 31, count[i] = empty ? 0 : 1 + i % 3, total[i] = i;
    far[i] = empty ? 1 << 30 : n - 1 - i, order[i] = i * 37 % n;
    *(all[i] = malloc(sizeof **all)) = (struct Item){score[i], i};
    items[i] = empty ? NULL : all[i];
  }
  int best, result = 0, at = 0, valid = 1;
  double logarithm = 0;
#define SHOW printf("%d %d %d %g %d\n", best, result, at, logarithm, errno), best = -1
  errno = 0, best = -1;
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    if (all[i]->score > best) best = all[i]->score, result = all[i]->id;
  SHOW;
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    if (score[order[i]] > best) best = score[order[i]], result = total[order[i]];
  SHOW;

  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    if (score[i] > best) best = score[i], result = total[i] / count[i];
  SHOW;
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    if (score[i] > best) best = score[i], result = items[i]->id;
  SHOW;
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    if (score[i] > best) best = score[i], result = total[far[i]];
  SHOW;
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    if (score[i] > best) best = score[i], logarithm = log(count[i]);
  SHOW;
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    if (score[i] > best && mean(i) >= 0) best = score[i];
  SHOW;
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    if (score[i] > score[at] && total[i] / count[i] >= 0) at = i;
  SHOW;
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially
#pragma hpdl independent
  for (int i = 0; i < n; i++) valid = valid && mean(i) < 3;
  printf("%d\n", valid);
}
