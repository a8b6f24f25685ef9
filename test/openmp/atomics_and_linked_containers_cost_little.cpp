// RUN: %compare %s --ranks 2,3
// RUN: %hpdlcxx --hpdl-openmp -fopenmp -std=c++20 -DORDERED -fsyntax-only %s 2>&1 | FileCheck %s
// OPENMP: yes
// FLAGS: -std=c++20
// MAX-BYTES: 2e5
// To gather the field for any of the loops over containers would take 2 MB.
#include <atomic>
#include <cstdio>
#include <list>
#include <map>
#include <set>
#include <unordered_map>
#include <vector>

const int n = 100003;

int main() {
  std::vector<long> field(n);
  std::vector<std::atomic<int>> bins(61);
  std::atomic<long> count{5};
  std::atomic<double> half{0};
  std::atomic<unsigned> mask{~0U};
  int counts[7] = {}, bits = 0;
  long total = 0;
  std::map<int, long> steps{{0, 3}, {700, 5}, {9000, 7}};
  std::unordered_map<int, int> pairs{{1, 2}, {3, 4}};
  std::list<int> terms{1, 2, 3};
#pragma omp parallel for
  for (int i = 0; i < n; i++) field[i] = i % 1009;
#pragma omp parallel for reduction(+ : total)
  for (int i = 0; i < n; i++) {
    total += field[i] * (--steps.upper_bound(i))->second;
    for (const auto &[from, value] : steps) total += from < i ? value : 0;
    for (const auto &pair : pairs) total += pair.first * pair.second;
    for (const int term : terms) total += term;
    for (const int own : std::set<int>{i % 3, i % 5}) total += own;
  }
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    count++, count -= i % 3, half += 0.5;
    mask &= ~(1U << field[i] % 9);
    bins[field[i] % 61].fetch_add(2, std::memory_order_relaxed);
    __sync_fetch_and_add(&counts[field[i] % 7], 1);
    __atomic_xor_fetch(&bits, i, __ATOMIC_SEQ_CST);
  }
#ifdef ORDERED
  // What uses the result, or looks at the sum so far, depends on the order.
  // CHECK: :[[@LINE+1]]:{{.*}} runs serially
#pragma omp parallel for
  for (int i = 0; i < n; i++) field[i] = count++;
  // CHECK: :[[@LINE+1]]:{{.*}} runs serially
#pragma omp parallel for
  for (int i = 0; i < n; i++) __sync_fetch_and_add(&bits, 1), field[i] = bits;
  // CHECK: :[[@LINE+1]]:{{.*}} runs serially
#pragma omp parallel for
  for (int i = 0; i < n; i++) __sync_fetch_and_nand(&bits, i);
#endif
  std::printf("%ld %ld %g %x %d %d %d\n", total, count.load(), half.load(), mask.load(), bins[60].load(), counts[3], bits);
}
