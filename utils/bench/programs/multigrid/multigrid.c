// V-cycles for Poisson's equation on SIZE^3 cells, with red-black smoothing.
#include "../bench.h"
#include "level.h"

int main(int argc, char **argv) {
  const int n = argument(argc, argv, 1), steps = argument(argc, argv, 2);
  Level *finest = make_hierarchy(n);
  set_source(finest, 0);
  clear_solution(finest);

  const double start = now();
  for (int step = 0; step < steps; step++) v_cycle(finest);
  report(start, weighted_squares(finest, 0));
  free_hierarchy(finest);
}
