// RUN: %compare %s --ranks 2,3
#include <cstdio>
#include <stdexcept>
#include <typeinfo>
#include <vector>

static long cells[3000];

int main() {
  long sum = 0;
  try {
#pragma hpdl independent
    for (int i = 0; i < 30; i++) {
      const std::vector<long> work(i == 13 ? -1 : i);
      cells[100 * i] += work.size();
      sum += i;
    }
  } catch (const std::length_error &) {
    std::printf("%ld %ld %ld\n", sum, cells[1200], cells[2900]);
  }
  try {
#pragma hpdl independent
    for (int i = 0; i < 30; i++) {
      volatile char *work = new char[i == 17 ? 1L << 58 : 1];
      cells[100 * i] += 1;
      delete[] work;
    }
  } catch (const std::bad_alloc &) {
    std::printf("%ld %ld\n", cells[1600], cells[2900]);
  }
  try {
#pragma hpdl single
    cells[0] = std::vector<long>(-sum).size();
  } catch (const std::length_error &) {
    std::puts("single");
  }
  // A cast to a reference throws too.
  std::runtime_error wrong("");
  std::length_error right("");
  std::exception *const errors[] = {&right, &wrong};
  try {
#pragma hpdl independent
    for (int i = 0; i < 30; i++) cells[100 * i] = (dynamic_cast<std::logic_error &>(*errors[i == 14]), i);
  } catch (const std::bad_cast &) {
    std::printf("%ld %ld\n", cells[1300], cells[2900]);
  }
  std::vector<std::vector<long>> rows(30);
  try {
#pragma hpdl independent
    for (int i = 0; i < 30; i++) rows[i].resize(i == 17 ? 1UL << 57 : i);
  } catch (const std::bad_alloc &) {
    std::printf("%zu %zu\n", rows[16].size(), rows[29].size());
  }
}
