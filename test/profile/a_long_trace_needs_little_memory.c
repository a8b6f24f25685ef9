// RUN: %in-empty-folder && %hpdlc -O2 %s -o long
// RUN: env HPDL_TRACE=trace HPDL_PROFILE=profile.json ./long
// RUN: otf2-print --silent -Werror trace/traces.otf2
// RUN: %python -c 'import json, os; assert json.load(open("profile.json"))["peak_memory"][0] < 3e7 < 4e7 < os.path.getsize("trace/traces/0.evt")'
// RUN: rm -r trace
#include <stdlib.h>

int main(void) {
  static int a[4];
  for (int step = 0; step < 2000000; step++) {
#pragma hpdl independent
    for (int i = 0; i < 4; i++) a[i]++;
  }
  // The regions that are open are left when the program ends.
#pragma hpdl single
  exit(a[3] != 2000000);
}
