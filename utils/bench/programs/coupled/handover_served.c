#include "handover.h"

static double sum;

void take(int n, double u[n][n]) {
#pragma hpdl decompose u[n][n](*, block)
#pragma hpdl independent
  for (int j = 0; j < n; j++) sum += u[j][j] + u[n - 1 - j][j];
}

double checksum(void) { return sum; }
