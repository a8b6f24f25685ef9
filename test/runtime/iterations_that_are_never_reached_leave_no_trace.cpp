// RUN: rm -rf %t && mkdir %t && cd %t && %cxx %s -o serial && %hpdlcxx %s -o shared
// RUN: ./serial > expected 2> times && wc -l < times > lines
// RUN: %mpirun -np 3 ./shared 2> times | diff - expected && wc -l < times | diff - lines
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <stdexcept>
#include <unistd.h>
#include <vector>

static long cells[90];

static void look() {
  for (const char *name : {"part0", "part8", "common"}) std::printf("%d\n", unlink(name));
}

int main() {
  try {
#pragma hpdl independent
    for (int i = 0; i < 90; i++) {
      std::vector<long> work(i == 10 ? -1 : i < 10);
      cells[i] = *static_cast<volatile long *>(work.data()) + 1;
    }
  } catch (const std::length_error &) {
    std::printf("%ld %ld\n", cells[9], cells[10]);
  }

  // A second run cannot print the same times.
  double top = 0;
#pragma hpdl independent
  for (int i = 0; i < 6; i++) {
    const double value = i == 4 ? NAN : i;
    std::fprintf(stderr, "%ld\n", std::clock());
    top = top > value ? top : value;
  }
  try {
#pragma hpdl independent
    for (int i = 0; i < 6; i++) {
      std::fprintf(stderr, "%ld\n", std::clock());
      std::printf("%d ", i);
      if (i == 4) throw i;
    }
  } catch (int last) {
    std::printf("%g %d\n", top, last);
  }

  std::atexit(look);
#pragma hpdl independent
  for (int i = 0; i < 9; i++) {
    char name[16];
    std::snprintf(name, sizeof name, "part%d", i);
    if (i == 1) usleep(200000);
    if (i > 0) std::fclose(std::fopen("common", "a"));
    if (i == 1) std::exit(0);
    std::fclose(std::fopen(name, "w"));
  }
}
