// RUN: %cc -O2 -c %S/Inputs/unchecked.c -o %t.unchecked.o
// RUN: %hpdlc --hpdl-check -O2 -c %S/Inputs/calls.c -o %t.calls.o
// RUN: %cxx -O2 %s -x c %S/Inputs/calls.c -x none %t.unchecked.o -o %t.serial && %t.serial > %t.expected
// RUN: %hpdlcxx --hpdl-check -Werror=hpdl-serial -O2 %s %t.calls.o %t.unchecked.o -o %t
// RUN: %t | diff - %t.expected
// RUN: %mpirun -np 3 %t | diff - %t.expected
#include <cstdio>
#include <cstdlib>
#include <vector>

extern "C" {
void fill(double *row, int count, double value);
void fill_unchecked(double *row, int count, double value);
double sum(const double *row, int count);
}

constexpr int n = 67;
struct Body {
  float x, v;
  char tag;
};
static double results[n];

int main() {
  std::vector<std::vector<double>> grid(n, std::vector<double>(n, 1));
  std::vector<Body> bodies(n, Body{1, 2, 'a'});
  std::vector<double> work(n), flat(n * n);
  std::vector<int> counts(8), seen(8);
  double total = 0, best = -1, last = 0;
  int where = 0;
  bool ended = false;

  // Neighbours that no iteration of the same sweep writes.
  for (int colour = 0; colour < 2; colour++)
#pragma hpdl independent
    for (int i = 1; i < n - 1; i++)
      for (int j = 1 + (i + colour) % 2; j < n - 1; j += 2) grid[i][j] = grid[i - 1][j] + grid[i + 1][j] + i;

  // A time loop whose steps could be batched.
  for (int step = 0; step < 4; step++)
#pragma hpdl independent
    for (int i = 0; i < n; i++) results[i] += step;
  std::printf("%g\n", results[3]);

  // Other fields, reductions, flags and last values.
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    bodies[i].v += bodies[n - 1 - i].x;
    bodies[i].tag++;
    counts[i * i % 8]++;
    seen[i * i % 8] = 1;
    if (i == 3) ended = true;
    last = grid[i][3];
    if (i % 3 == 0) total += last;
    if (last > best) {
      best = last;
      where = i;
    }
  }

  // The iteration's own heap and stack, and a temporary that code without instrumentation sets.
#pragma hpdl independent reads(grid[i][:]) writes(work[:], flat[i * n:n]) private(work)
  for (int i = 0; i < n; i++) {
    std::vector<double> own(n);
    double local[4];
    fill(own.data(), n, i);
    fill(local, 4, i);
    fill_unchecked(work.data(), n, i);
    work[1] += 0.5;
    fill(&flat[i * n], n, sum(own.data(), n) + sum(local, 4) + sum(work.data(), n) + sum(grid[i].data(), n));
  }

#pragma hpdl single writes(work[:])
  fill(work.data(), n, 3);
  std::printf("%g %g %d %g %d %d %g %g %g\n", total, best, where + ended, last, counts[1], seen[4], bodies[5].v,
              flat[n * n - 1], work[5]);

  // The handler is no part of the iteration that exits.
  std::atexit([] { std::printf("%g\n", results[2]); });
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    results[i] = i;
    if (i == 40) std::exit(0);
  }
}
