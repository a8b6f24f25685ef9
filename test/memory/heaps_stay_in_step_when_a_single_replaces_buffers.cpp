// Rank 0 frees the old buffers before the others do. All ranks must still give the next blocks one address.
// RUN: %compare %s --ranks 2,3
#include <cstdio>
#include <vector>

static void report(std::vector<double> &a, std::vector<double> &b) {
  long where[3];
#pragma hpdl independent
  for (size_t i = 0; i < a.size(); i++) a[i] += i;
  const std::vector<double> small(100), large(5000);
#pragma hpdl independent schedule(static)
  for (int k = 0; k < 3; k++)
    where[k] = (long)small.data() + 3 * (long)large.data() + 5 * (long)a.data() + 7 * (long)b.data();
  std::printf("%d %g %g\n", where[0] == where[1] && where[1] == where[2], a.back(), b.back());
}

int main() {
  for (const int size : {100, 5000}) {
    std::vector<double> a(size, 1), b(size, 2);
    report(a, b);
#pragma hpdl single
    a.resize(3 * size, 4);
    report(a, b);
#pragma hpdl single
    {
      a.swap(b);
      b.resize(size);
      b.shrink_to_fit();
    }
    report(a, b);
  }
}
