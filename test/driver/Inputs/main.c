#include "squares.h"
#include <stdio.h>

int main(void) {
  printf("sum %ld\n", sum_of_squares());
  return 0;
}
