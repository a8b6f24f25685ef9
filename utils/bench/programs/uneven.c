// A loop whose cost grows as i^3. Equal blocks would give the second of two ranks 15/16 of the work.
#include "bench.h"

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  double *result = calloc(n, sizeof *result);
  const double start = now();
  for (int step = 0; step < steps; step++) {
#pragma hpdl independent schedule(dynamic)
    for (int i = 0; i < n; i++) {
      double x = result[i];
      for (long k = 0; k < (long)i * i * i; k++) x = 0.999 * x + 1.0 / (k + 1);
      result[i] = x;
    }
  }
  double checksum = 0;
  for (int i = 0; i < n; i++) checksum += result[i] * pattern(i, 0);
  report(start, checksum);
  free(result);
  return 0;
}
