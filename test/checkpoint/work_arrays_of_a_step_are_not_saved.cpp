// A member points to memory only while a step runs. If it still does at a save, that is refused.
// RUN: %in-empty-folder && %cxx %s -o serial && ./serial > expected && %hpdlcxx -O1 %s -o program
// RUN: export HPDL_CHECKPOINT=saves && %mpirun -np 2 ./program | cmp - expected && rm saves/finished
// RUN: %mpirun -np 3 ./program 2> err | cmp - expected && grep 'resuming after 6 steps' err
// RUN: not ./program keeps 2>&1 | grep "'rod.flux' points to something that it could not reach"
#include <cstdio>
#include <cstdlib>
#include <vector>

struct Rod {
  std::vector<double> heat = std::vector<double>(5000);
  double *flux = nullptr;

  void dropFlux() {
    if (flux) std::free(flux), flux = nullptr;
  }
};

template <class Real> static void run(Rod &rod, const Real rate, bool keeps) {
  for (int t = 0; t < 8; t++) {
#pragma hpdl checkpoint every(3)
    const int n = rod.heat.size();
    rod.flux = static_cast<double *>(std::calloc(n, sizeof(double)));
#pragma hpdl independent
    for (int i = 1; i < n; i++) rod.flux[i] = rod.heat[i - 1] - rod.heat[i] + i % 3;
#pragma hpdl independent
    for (int i = 1; i < n; i++) rod.heat[i] += rate * rod.flux[i];
    if (!keeps) rod.dropFlux();
  }
}

int main(int argc, char **) {
  Rod rod;
  run(rod, 0.25f, argc > 1);
  run(rod, 1, false);
  std::printf("%a\n", rod.heat[4000]);
}
