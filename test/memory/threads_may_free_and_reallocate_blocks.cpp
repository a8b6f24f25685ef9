// RUN: %compare %s
// FLAGS: -pthread
// NOTE: starts a thread
// SHARED: no
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

int main() {
  std::vector<void *> blocks;
  for (int k = 0; k < 2000; k++) blocks.push_back(std::malloc(1 + k * 37));
  std::thread cleaner([&] {
    for (void *block : blocks) std::free(std::realloc(block, 100));
  });
  long sum = 0;
  for (int k = 0; k < 2000; k++) {
    std::vector<int> others(1 + k * 9, k);
    sum += others.back();
  }
  cleaner.join();

  std::vector<long> a(9000);
#pragma hpdl independent
  for (int i = 0; i < 9000; i++) a[i] = sum + i;
  std::printf("%ld %ld\n", a[0], a[8999]);
}
