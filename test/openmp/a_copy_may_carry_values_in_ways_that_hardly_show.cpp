// Each loop hands something on in a thread's own memory.
// RUN: %compare --ranks 3 %s
// OPENMP: yes
// EXPECT: serial
#include <cstdio>
#include <omp.h>
#include <vector>

constexpr int N = 301;
static long a[N], b[N];

static void show(const char *name) {
  long sum = 0;
  for (int i = 0; i < N; i++) sum = (sum * 31 + b[i]) % 1000003, b[i] = 0;
  std::printf("%s %ld\n", name, sum);
}

static void clear(long *w) {
#pragma omp for
  for (int thread = 0; thread < omp_get_num_threads(); thread++)
    for (int j = 0; j < 16; j++) w[j] = 5;
}

static void use(long *w) {
#pragma omp for
  for (int i = 0; i < N; i++) {
    for (int j = 0; j <= a[i] % 16; j++) w[j] = i;
    b[i] = w[a[i] * 3 % 16];
  }
}

int main(int count, char **) {
#pragma omp parallel for
  for (int i = 0; i < N; i++) a[i] = i * 37 % 101;

#pragma omp parallel
  {
    long w[16];
    const int first = omp_get_thread_num() * N / omp_get_num_threads();
#pragma omp for schedule(static)
    for (int i = 0; i < N; i++) {
      for (int j = 0; j < (i == first ? 16 : a[i] % 16 + 1); j++) w[j] = i;
      b[i] = w[a[i] * 3 % 16];
    }
  }
  show("first iteration");

#pragma omp parallel
  {
    long w[16];
    clear(w);
    use(w);
  }
  show("other loop");

#pragma omp parallel
  {
    std::vector<long> w;
#pragma omp for
    for (int i = 0; i < N; i++) {
      w.assign(a[i] % 9, i);
      b[i] = w.capacity();
    }
  }
  show("capacity");

  struct Pair { int first, second; } pair = {1, 2};
#pragma omp parallel for firstprivate(pair)
  for (int i = 0; i < N; i++) {
    pair.first = i;
    const Pair copy = pair;
    b[i] = copy.second;
    pair.second = a[i];
  }
  show("member");

  long previous = 3;
  for (int traces = 0; traces < 2; traces++) {
#pragma omp parallel for firstprivate(previous) lastprivate(previous)
    for (int i = 0; i < N; i++) {
      if (traces) b[i] += previous;
      previous = a[i];
      b[i] += previous;
    }
  }
  show("switch");

  long kept = 0;
#pragma omp parallel sections firstprivate(kept)
  {
#pragma omp section
    b[0] = kept = a[200];
#pragma omp section
    {
      if (count > 3) kept = 1;
      b[1] = kept;
    }
  }
  show("sections");
}
