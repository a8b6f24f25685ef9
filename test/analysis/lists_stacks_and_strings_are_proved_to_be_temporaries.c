// A temporary of which iterations set different parts is dead only with a proof that no run reads a leftover.
// RUN: %compare --ranks 3 %s
// RUN: %hpdlc -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=warning
// EXPECT: serial
#include "Inputs/short_loops.h"

#include <stdlib.h>
#include <string.h>

static int gather(int i, int *near) {
  int count = 0;
  for (int cell = 0; cell < 3; cell++)
    UP_TO(a[i] % 5) if ((i + j) % 3 != cell) near[count++] = j;
  return count;
}

static void proved(void) {
  int *near = malloc(16 * sizeof *near);
  long stack[32];
  char name[32];
  for (int run = 0; run < 2; run++) {
    EACH {
      const int count = gather(i, near);
      UP_TO(count) b[i] += a[near[j]];
    }
    EACH {
      int top = 0;
      stack[top++] = a[i] % 20;
      while (top > 0) {
        const long node = stack[--top];
        b[i] += node;
        if (node > 3) stack[top++] = node / 2, stack[top++] = node / 3;
      }
    }
    EACH {
      snprintf(name, sizeof name, "%ld", a[i] * i);
      strcat(name, ".5");
      b[i] += 2 * atof(name);
    }
  }
  free(near);
  show("proved");
}

static void once(void) {
  static long sorted[8];
  EACH {
    UP_TO(a[i] % 3 + 6) sorted[j] = i + j;
    b[i] = sorted[a[i] % 5];
  }
  show("once");
}

static void leftovers(void) {
  long shorter[8] = {0}, gaps[40] = {0}, keyed[8] = {0};
  char text[32] = "", joined[32] = "", *alias = joined;
  for (int run = 0; run < 2; run++) {
    // CHECK: .c:[[@LINE+1]]:{{.*}} warning: this loop runs serially
    EACH {
      UP_TO(run ? 0 : a[i] % 3 + 6) shorter[j] = i;
      UP_TO(5) b[i] += shorter[j];
    }
    // CHECK: .c:[[@LINE+1]]:{{.*}} warning: this loop runs serially
    EACH {
      int count = 0;
      UP_TO(run ? 4 : a[i] % 9 + 1) gaps[count] = i + j, count += 1 + run;
      UP_TO(count) b[i] += gaps[j];
    }
    // CHECK: .c:[[@LINE+1]]:{{.*}} warning: this loop runs serially
    EACH {
      snprintf(text, run ? 0 : sizeof text, "%ld", a[i] * a[i]);
      b[i] += strlen(text);
    }
    // CHECK: .c:[[@LINE+1]]:{{.*}} warning: this loop runs serially
    EACH {
      sprintf(joined, "%ld", run ? 1 : a[i] * a[i] + 1000);
      if (run) alias[1] = '1';
      b[i] += atol(joined);
    }
#pragma hpdl independent schedule(cyclic)
    for (int i = 0; i < N; i++) {
      if (run == 0) keyed[a[i] % 8] = i;
      b[i] += keyed[a[i] % 8];
    }
    show("leftovers");
  }
}

// None of these is set first, so each is a reduction or is left by the last iteration.
static void neverStarted(int none) {
  long total = 5, row[8] = {0}, bins[13] = {0}, last[4] = {a[N - 1], a[N - 1]};
  // CHECK: .c:[[@LINE+1]]:{{.*}} warning: this loop runs serially
  EACH {
    if (none) total = 0;
    total += a[i];
  }
  EACH {
    if (none) UP_TO(8) row[j] = 0;
    UP_TO(8) row[j] += a[i] + j;
  }
  EACH {
    if (none) memset(bins, 0, sizeof bins);
    bins[a[i] % 13]++;
  }
  long other = 0;
  // CHECK: .c:[[@LINE+1]]:{{.*}} warning: this loop runs serially
  EACH {
    *(none ? &total : &other) = 0;
    total += a[i];
  }
  // CHECK: .c:[[@LINE+1]]:{{.*}} warning: these tasks run serially
#pragma hpdl tasks
  {
#pragma hpdl task
    {
      if (none) total = 0;
      total += a[3];
    }
#pragma hpdl task
    {
      if (none) total = 0;
      total += a[290];
    }
  }
  // CHECK: .c:[[@LINE+1]]:{{.*}} warning: these tasks run serially
#pragma hpdl tasks
  {
#pragma hpdl task
    *(none ? &total : &other) = 0, total += a[3];
#pragma hpdl task
    *(none ? &total : &other) = 0, total += a[290];
  }
  long work[4] = {0}, *const same = work;
#pragma hpdl tasks
  {
#pragma hpdl task
    UP_TO(2) work[none + j] = a[3];
#pragma hpdl task
    UP_TO(2) same[j] = 0;
  }
  printf("%ld\n", work[1]);
  static long wide[400];
  wide[1] = a[N - 1];
  EACH if (!none) UP_TO(a[i] % 1 + 2) wide[i * none + j] = a[i];
  printf("%ld\n", wide[1]);
  EACH last[i * none] = a[i];
  EACH last[(int)(none + 1.5)] = a[i];
  printf("%ld %ld %ld %ld %ld\n", total, row[7], bins[3], last[0], last[1]);
}

// These are valid, so they are no errors.
static void unrecognised(void) {
  static long packed[400];
  int at = 0, odd = 0;
  // CHECK: .c:[[@LINE+1]]:{{.*}} warning: this loop runs serially
  EACH for (int j = i + 5; j < 30; j++) packed[at++] = j;
  // CHECK: .c:[[@LINE+1]]:{{.*}} warning: this loop runs serially
  EACH odd = odd != (a[i] > 50);
  // CHECK: .c:[[@LINE+1]]:{{.*}} warning: this loop runs serially
  EACH packed[i % 5] = (packed[i % 5] | 1 << a[i] % 4) & ~(16 << a[i] % 3);
  printf("%d %d %ld\n", at, odd, packed[3]);
}

int main(int count, char **words) {
  EACH a[i] = i * 37 % 101;
  proved();
  once();
  leftovers();
  neverStarted(count - 1);
  unrecognised();
}
