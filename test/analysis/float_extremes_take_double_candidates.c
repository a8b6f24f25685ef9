// RUN: %compare %s --ranks 3
#include <math.h>
#include <stdio.h>

#define N 50
#define MIN(a, b) ((a) < (b) ? (a) : (b))

int main(void) {
  float x[N], most = 0, least = 9, pivot = 0;
  int at = -1;
  for (int i = 0; i < N; i++) x[i] = (i * i % 13 - 7) / 3.0f;
#pragma hpdl independent
  for (int i = 0; i < N; i++) {
    if (x[i] / 7.0 > most) most = x[i] / 7.0;
    least = MIN(least, sqrt(x[i] + 5));
    if (fabs(x[i]) > pivot) {
      pivot = fabs(x[i]);
      at = i;
    }
  }
  printf("%a %a %a %d\n", most, least, pivot, at);
  return 0;
}
