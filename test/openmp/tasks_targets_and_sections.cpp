// RUN: %compare --ranks 1,3 %s
// OPENMP: yes
// FLAGS: -Wall -Werror
#include <cstdio>
#include <omp.h>
#include <string>
#include <vector>

constexpr int n = 1201;

static long fibonacci(int k) {
  if (k < 2) return k;
  long x = 0, y = 0, lost = 1;
#pragma omp task shared(x)
  x = fibonacci(k - 1), lost++, k++;
#pragma omp task default(shared)
  y = fibonacci(k - 2);
#pragma omp taskwait
  return x + y + lost - 1;
}

template <class T> struct Grid {
  std::vector<T> cells = std::vector<T>(n);
  T scale = 2;
  T fill() {
    T sum = 1;
#pragma omp parallel for reduction(+ : sum) firstprivate(scale)
    for (int i = 0; i < n; i++) sum += cells[i] = scale * i;
    return sum;
  }
};

int main() {
  std::vector<long> a(n), b(n), buffer(3, 5);
  std::string text = "outer";
  int scalar = 1, mapped = 1, copied = 1, shared = 1;
  long *p = a.data();

#pragma omp target teams distribute parallel for map(tofrom : p[0:n])
  for (int i = 0; i < n; i++) p[i] = i % 13 + scalar;
#pragma omp target map(tofrom : mapped)
  scalar = mapped = 7;
  std::printf("%d %d\n", scalar, mapped);

#pragma omp parallel private(text) firstprivate(buffer)
  {
    text += "inner";
    buffer.push_back(1);
    int own = 1;
#pragma omp single
    {
#pragma omp task firstprivate(copied)
      own = shared = ++copied;
#pragma omp taskwait
      std::printf("%s %zu %d %ld\n", text.c_str(), buffer.size(), own, fibonacci(9));
#pragma omp taskloop grainsize(9)
      for (int i = 0; i < n; i++) b[i] = a[i] * own;
    }
  }
  std::printf("%s %zu %d %d\n", text.c_str(), buffer.size(), copied, shared);

  long x = 3, y = 4;
#pragma omp parallel sections reduction(+ : x)
  {
    for (int i = 1; i < n; i++) a[i] += a[i - 1];
#pragma omp section
    for (int i = 1; i < n; i++) b[i] ^= b[i - 1];
#pragma omp section
    { x += 5, y = 6; }
  }
#pragma omp parallel for
  for (long &value : b) value += 2;
  std::printf("%ld %ld %ld %ld %d %g\n", a[n - 1], b[n - 1], x, y, Grid<int>().fill(), Grid<double>().fill());
}
