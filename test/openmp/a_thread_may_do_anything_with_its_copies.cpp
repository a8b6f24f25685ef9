// RUN: %compare --ranks 1,3 %s
// OPENMP: yes
// EXPECT: serial
#include <cstdio>
#include <cstdlib>
#include <omp.h>
#include <random>

constexpr int n = 1009;
static long a[n], b[n], global = 2;
static int copies;

static void show() {
  long sum = 0;
  for (int i = 0; i < n; i++) sum = sum * 31 % 1000003 + a[i] + 7 * b[i];
  std::printf("%ld\n", sum);
}

static void reductions() {
  long sum = 7, found = 0, top = 5000, bins[3][2] = {{10, 20}, {30, 40}, {50, 60}}, *row = bins[0];
  double least = -1;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++) b[i] = sum += a[i];
  show();
#pragma omp parallel for reduction(+ : found)
  for (int i = 0; i < n; i++)
    if (a[i] > 90) found = 1;
#pragma omp parallel reduction(max : top) reduction(min : least) reduction(+ : bins)
  {
    std::printf("%ld %g %ld\n", top, least, bins[2][1]);
    bins[1][0] = 5;
  }
#pragma omp parallel for reduction(+ : row[1:1])
  for (int i = 0; i < n; i++) b[i] = row[1]++;
#pragma omp parallel for reduction(max : bins[1:2][:])
  for (int i = 0; i < n; i++)
    if (a[i] > bins[1 + i % 2][1]) bins[1 + i % 2][1] = a[i];
  for (const auto &pair : bins) std::printf("%ld %ld\n", pair[0], pair[1]);
  std::printf("%ld %ld %ld %g\n", sum, found, top, least);
  show();
}

struct Counted {
  Counted() = default;
  Counted(const Counted &) { copies++; }
  int one() const { return 1; }
};
struct Cache {
  mutable int value;
};

static void copying() {
  Counted counted;
  const Cache cache{1};
  int x = 1;
#pragma omp parallel firstprivate(counted, cache)
  cache.value = 9;
#pragma omp parallel default(firstprivate)
  x = 5;
#pragma omp target
  global = 7;
  std::printf("%d %d %d %ld\n", copies, cache.value, x, global);
}

static void orphaned(long *to, const long *from) {
#pragma omp for
  for (int i = 1; i < n; i++) to[i] += from[i - 1];
}

static void locked(long *to, const long *from) {
#pragma omp parallel for
  for (int i = 1; i < n; i++) {
#pragma omp critical
    to[i] ^= from[i - 1];
  }
}

static void withoutThreads(int distance) {
  orphaned(a, a);
#pragma omp parallel if (distance == 0)
  orphaned(b, b);
#pragma omp parallel for num_threads(1)
  for (int i = 1; i < n; i++) a[i] ^= a[i - distance];
  locked(b, b);
  show();
  long *own;
#pragma omp parallel private(own)
  {
    own = static_cast<long *>(std::calloc(n + 1, sizeof *own));
#pragma omp for
    for (int i = 0; i < n; i++) b[i] = own[i + distance] = own[i] + a[i];
    std::free(own);
  }
  show();
}

static void carrying(int distance) {
  std::minstd_rand generator;
#pragma omp parallel for private(generator)
  for (int i = 0; i < n; i++) b[i] = generator() % 1000;
  long sum;
#pragma omp parallel for private(sum) schedule(static, 1)
  for (int i = 0; i < n; i++) {
    if (i == omp_get_thread_num()) sum = 0;
    b[i] += sum += a[i];
  }
  static long rows[1][n + 1];
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    long *mine = rows[omp_get_thread_num()];
    b[i] += mine[i + distance] = mine[i] + a[i];
  }
  int x = 1, *pointer = &x;
  const Counted counted;
#pragma omp task
  *pointer = 5, a[0] = x + counted.one();
#pragma omp taskwait
  long *cursor = b;
#pragma omp target map(cursor[:2])
  *++cursor = 4;
  std::printf("%d %ld\n", copies, cursor - b);
  show();
}

static void assigning() {
  struct Adds {
    long value = 0;
    void operator=(const Adds &other) { value += other.value; }
  } last;
  last.value = 5;
#pragma omp parallel for lastprivate(last)
  for (int i = 0; i < n; i++) last.value = a[i];
  std::printf("%ld\n", last.value);
}

int main(int count, char **) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) a[i] = i * 37 % 101;
  reductions();
  copying();
  assigning();
  withoutThreads(count);
  carrying(count);
}
