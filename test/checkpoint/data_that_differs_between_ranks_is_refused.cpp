// RUN: %in-empty-folder && %hpdlcxx -w %s -o program && export HPDL_CHECKPOINT=saves
// RUN: not %mpirun -np 2 ./program own 2>&1 | grep "each rank's own value of 'total' cannot be saved, so this run will resume only"
// RUN: not ./program own 2>&1 | grep "was saved without each rank's own value of 'total'" && rm -r saves
// RUN: not %mpirun -np 2 ./program && not ./program 2>&1 | grep 'resuming after 4 steps'
#include <hpdl/hpdl.hpp>

static double u[4000];

int main(int argc, char **) {
#pragma hpdl decompose u(block)
  double total = 0;
  for (int t = 0; t < 6; t++) {
#pragma hpdl checkpoint every(4) keep(u, total)
#pragma hpdl local
    {
      for (hpdl::Range range : hpdl::owned(u))
        for (long i : range) total += u[i] += i;
      if (argc == 1) total = hpdl::allreduce(total, hpdl::Sum());
    }
  }
  return total > 0;
}
