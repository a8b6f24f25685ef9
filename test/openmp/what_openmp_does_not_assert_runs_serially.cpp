// RUN: %compare --ranks 1,3 %s
// RUN: %hpdlcxx --hpdl-openmp --hpdl-explain -w %s -o %t 2>&1 | FileCheck %s
// OPENMP: yes
// EXPECT: serial
#include <cstdio>
#include <omp.h>
#include <vector>

constexpr int n = 1009;
static long a[n], b[n], mine[n], seed = 1;
#pragma omp threadprivate(mine, seed)

static void show() {
  long sum = 0;
  for (int i = 0; i < n; i++) sum = sum * 31 % 1000003 + a[i] + 7 * b[i];
  std::printf("%ld\n", sum);
}

static void shift(int by, bool isSafe) {
#pragma omp parallel for if (isSafe)
  for (int i = 0; i < n / 2; i++) a[i + by] = a[i] + 1;
}

struct Span {
  long low, high;
};
#pragma omp declare reduction(widen:Span : omp_out = {omp_out.low + omp_in.low, omp_out.high + omp_in.high}) \
    initializer(omp_priv = {0, 1})

/// These are divided by hand, and their headers do not say how often they run.
static void unsteady() {
  static int counts[300];
#pragma omp parallel
  {
    const int id = omp_get_thread_num();
    double limit = 300, *alias = &limit;
    for (int i = id; i < limit; i++) counts[i]++, *alias -= 1;
    for (unsigned char i = id; i < 254; i += 7) counts[i]++;
    int k = 200;
    if (id == 0) goto inside;
    for (k = id; k < 300; k++) {
    inside:
      counts[k] += 2;
    }
  }
  printf("%d %d %d\n", counts[3], counts[149], counts[250]);
}

/// An element that is restored decides which iterations set another variable.
static void steered() {
  int state[1] = {0}, last = -1;
#pragma omp parallel for firstprivate(state, last) lastprivate(last)
  for (int i = 0; i < 300; i++) {
    if (state[0]) last = 3 * i;
    state[0] += i < 20;
    if (i >= 20) state[0] = 0;
  }
  printf("%d\n", last);

  // The same through another name, also in a loop that is divided by hand.
#pragma omp parallel
  {
    int count = 0, *alias = &count, seen = -1;
#pragma omp for
    for (int i = 0; i < 300; i++) {
      if (*alias) seen = 3 * i;
      count += i < 20;
      if (i >= 20) count = 0;
    }
    printf("%d\n", seen);
    count = 1;
    const int id = omp_get_thread_num();
    for (int i = id; i < 300; i++) {
      if (*alias) seen = 5 * i;
      if (i == 20) count = 0;
    }
    printf("%d\n", seen);
  }
}

// CHECK: 6 of 19 loops are shared. These are not:
int main() {
  steered();
  unsteady();
#pragma omp parallel for
  for (int i = 0; i < n; i++) a[i] = i * 37 % 101;

  // CHECK-DAG: .cpp:[[@LINE+1]]:{{.*}} 'b[a[i]]{{.*}}' is changed by one thread at a time, and is no reduction
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
#pragma omp atomic write
    b[a[i]] = i;
  }
  show();

#pragma omp parallel
  {
    std::vector<long> seen(101);
    // CHECK-DAG: .cpp:[[@LINE+1]]:
#pragma omp for
    for (int i = 0; i < n; i++) {
      b[i] = seen[(a[i] + 1) % 101];
      seen[a[i]] = i;
    }
  }
  show();

  // CHECK-DAG: .cpp:[[@LINE+1]]:{{.*}} 'seed'
#pragma omp parallel for copyin(seed)
  for (int i = 0; i < n; i++) b[i] = seed = seed * 5 % 8191;
  show();

  // The runtime finds this one.
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    mine[i] = a[i] + 1;
    if (omp_get_thread_num() == 0) b[i] = mine[0];
  }
  show();

  // CHECK-DAG: .cpp:[[@LINE+1]]:{{.*}} counted loop
#pragma omp parallel for
  for (__int128 i = 0; i < n; i++) b[i]++;

  // CHECK-DAG: .cpp:[[@LINE+1]]:{{.*}} a pipeline needs one inner loop
#pragma omp parallel for ordered(1)
  for (int i = 1; i < n; i++) {
#pragma omp ordered depend(sink : i - 1)
    b[i] += b[i - 1] % 7;
#pragma omp ordered depend(source)
  }

  long running = 5;
  // CHECK-DAG: .cpp:[[@LINE+1]]:{{.*}} leaves the OpenMP construct with 'reduction(inscan
#pragma omp parallel for reduction(inscan, + : running) num_threads(3)
  for (int i = 0; i < n; i++) {
    b[i] = running + omp_get_thread_num();
#pragma omp scan exclusive(running)
    running += a[i];
  }
  show();

  omp_lock_t lock;
  omp_init_lock(&lock);
  // CHECK-DAG: .cpp:[[@LINE+1]]:{{.*}} 'b[a[i]]' is changed by one thread at a time
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    omp_set_lock(&lock);
    b[a[i]] = i;
    omp_unset_lock(&lock);
  }

  // These are shared.
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    omp_set_lock(&lock);
    b[a[i]] += i;
    omp_unset_lock(&lock);
  }
#pragma omp parallel for ordered
  for (int i = 0; i < n; i++) {
#pragma omp ordered
    if (i % 300 == 0) std::printf("%ld\n", b[i]);
  }
  Span span = {2, 3};
#pragma omp parallel for reduction(widen : span)
  for (int i = 0; i < n; i++) span.low += a[i], span.high += b[i];
  std::printf("%ld %ld\n", span.low, span.high);
  shift(n / 2, true);
  shift(3, false);
  show();
}
