// Computes pi as the integral of 4 / (1 + x^2) from 0 to 1, by the midpoint rule.
#include <stdio.h>

int main(void) {
  const long steps = 10000000;
  double sum = 0;

#pragma hpdl independent
  for (long i = 0; i < steps; i++) {
    const double x = (i + 0.5) / steps;
    sum += 4 / (1 + x * x);
  }

  printf("pi = %.8f\n", sum / steps);
  return 0;
}
