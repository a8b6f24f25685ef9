// RUN: %compare %s --ranks 2,3
#include <cstdio>
#include <cstdlib>
#include <vector>

const int n = 61;
static double a[n][n];

static void reverse(double *row, int length, double *work) {
  for (int j = 0; j < length; j++) work[j] = row[j];
  for (int j = 0; j < length; j++) row[j] += work[length - 1 - j];
}

void shrinking(double *work) {
#pragma hpdl independent
  for (int i = 0; i < n; i++) reverse(a[i], n - i, work);
}

void growing(void *bytes) {
  double *work = static_cast<double *>(bytes);
#pragma hpdl independent
  for (int i = 0; i < n; i++) reverse(a[i], 1 + i / 2, work);
}

void both(double *work) {
  shrinking(work);
  growing(work);
}

struct Smoother {
  void run(std::vector<double> &work) const {
    work.resize(n);
#pragma hpdl independent
    for (int i = 0; i < n; i++) reverse(a[i], n - i % 9, work.data());
  }
};

// Every iteration writes the same part of this one, so it may be read afterwards.
void passes(double *work, int levels) {
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    for (int level = 0; level < 9; level++) {
      reverse(a[i], 1 << level, work);
      if (level == levels) break;
    }
}

int main() {
  for (int k = 0; k < n * n; k++) a[k / n][k % n] = k % 23;
  double stack[n + 3];
  double *heap = static_cast<double *>(std::malloc(n * sizeof *heap));
  std::vector<double> vector(n), other;
  both(heap);
  both(stack + 3);
  shrinking(&vector[0]);
  Smoother().run(other);
  std::free(heap);
  static double kept[n] = {1};
  passes(kept, 4);
  for (const double value : kept) std::printf("%g\n", value);
  for (int i = 0; i < n; i++) std::printf("%g %g\n", a[i][0], a[i][i]);
}
