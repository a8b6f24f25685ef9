// A loop that writes a temporary need not write all that it reads there. The rest comes from an earlier loop,
// or from an earlier run of the same one.
// RUN: %compare --ranks 3 %s
// RUN: %hpdlc --hpdl-explain -w -c %s -o %t.o 2>&1 | FileCheck %s
// EXPECT: serial
#include "Inputs/short_loops.h"

#include <string.h>

static void laterLoops(int none) {
  long empty[16], strided[16], ends[16], square[4][4];
  struct Pair { int first, second; } pair;
  EACH {
    UP_TO(16) empty[j] = strided[j] = ends[j] = square[j / 4][j % 4] = a[i] + j;
    pair.first = pair.second = i;
  }
  EACH {
    UP_TO(none) empty[j] = 0;
    UP_TO(none + 4) b[i] += empty[j];
  }
  show("empty");
  EACH {
    UP_TO(8) strided[2 * j] = 0;
    UP_TO(15) b[i] += strided[j];
  }
  show("strided");
  EACH {
    ends[0] = ends[15] = i;
    UP_TO(16) b[i] += ends[j];
  }
  show("ends");
  EACH {
    UP_TO(4) square[j][j] = i;
    for (int row = 0; row < 4; row++) UP_TO(4) b[i] += square[row][j];
  }
  show("square");
  EACH {
    pair.first = 0;
    const struct Pair copy = pair;
    b[i] = copy.first + copy.second;
  }
  show("pair");
}

static void laterRuns(void) {
  long flagged = 0, counted = 0, column = 0, thinned[16];
  char text[16];
  for (int run = 0; run < 2; run++) {
    EACH {
      if (run == 0) flagged = a[i];
      UP_TO(1 - run) counted = i;
      for (int j = 0; j < 16; j += 1 + 2 * run) thinned[j] = run ? 1 : a[i];
      UP_TO(16) b[i] += thinned[j] + flagged + counted;
    }
    show("runs");
    EACH {
      if (run == 0) strcpy(text, i < 200 ? "ab" : "abcdefg");
      b[i] = strlen(text);
    }
    show("text");
#pragma hpdl ordered
    for (int i = 0; i < N; i++) {
      UP_TO(1 - run) column = a[i];
      b[i] = column;
    }
    show("column");
  }
}

static long remembered(int i, int isNew) {
  static long last;
  if (isNew) last = a[i];
  return last;
}

static void proved(int n) {
  long padded[16];
  for (int run = 0; run < 2; run++)
    // CHECK: .c:[[@LINE+1]]:{{.*}} remark: the loop over
    EACH {
      UP_TO(n) padded[j] = a[i] + j;
      UP_TO(n - 1) b[i] += padded[j] * padded[j + 1];
    }
  // CHECK: 'padded' is a temporary{{$}}
  show("proved");
}

int main(int count, char **words) {
  EACH a[i] = i * 37 % 101;
  laterLoops(count - 1);
  laterRuns();
  EACH b[i] = remembered(i, 1);
  printf("%ld\n", remembered(0, 0));
  proved(count + 9);
}
