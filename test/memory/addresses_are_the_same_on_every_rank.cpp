// RUN: %compare %s
#include "../io/Inputs/agreed.h"

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <dirent.h>
#include <string>
#include <unordered_set>
#include <vector>

static long global;

static long addressesOfNewBlocks() {
  unsigned long hash = 0;
  std::vector<void *> blocks;
  for (size_t size = 0; size < 5000000; size += 1 + size / 3) {
    blocks.push_back(size % 3 ? malloc(size) : aligned_alloc(size % 2 ? 64 : 4096, size));
    if (size % 5 == 0) blocks.back() = realloc(blocks.back(), 2 * size + 1);
    hash = hash * 31 + (uintptr_t)blocks.back();
  }
  for (size_t k = 0; k < blocks.size(); k += 2) free(blocks[k]);
  return hash;
}

static const std::vector<double> &weights() {
  static const std::vector<double> table(100, 2.0);
  return table;
}
static double (*volatile useScratch)(int) = [](int i) {
  std::vector<double> scratch(100 + 3000 * i, 1.0);
  return i == 5 ? weights()[0] : scratch[0];
};

int main() {
  long local = 0;
  SHOW_AGREED(&local);
  SHOW_AGREED(&global);
  SHOW_AGREED(strdup("text"));
  SHOW_AGREED(addressesOfNewBlocks());

  // None of this may leave one rank's heap different from another's.
  std::vector<std::vector<int>> lists(12, std::vector<int>(3));
  lists[4].resize(10000);
  std::vector<std::string> names(12, "a name that is too long to be stored in place");
  for (int round = 0; round < 3; round++) {
#pragma hpdl independent
    for (int i = 0; i < 12; i++) {
      for (int k = 0; k < 900 * i; k++) lists[i].push_back(k);
      names[i] += std::string(40 * i, 'x');
    }
  }
  double sum = 0;
  FILE *file = fopen("file", "w");
#pragma hpdl independent reads() writes()
  for (int i = 0; i < 6; i++) {
    sum += useScratch(i);
    if (i == 5) fputs("first use of the buffer\n", file);
  }
  fputs("in step\n", file);
  closedir(opendir("."));
  SHOW(sum + weights()[1]);
  SHOW_AGREED(lists[11].data());
  SHOW_AGREED(addressesOfNewBlocks());

  std::unordered_set<long *> cells;
  for (long k = 0; k < 1000; k++) cells.insert(new long(k * k));
  std::vector<long *> inHashOrder(cells.begin(), cells.end());
  long total = 0;
#pragma hpdl independent
  for (int k = 0; k < 1000; k++) total += *inHashOrder[k];
  SHOW(total);

  for (int n : {5, 300, 1000}) {
    char onStack[8256];
    for (char *block : {onStack, (char *)malloc(8 * n + 256)}) {
      double *aligned = (double *)(((uintptr_t)block + 255) & -256);
#pragma hpdl independent
      for (int i = 0; i < n; i++) aligned[i] = i;
      SHOW(aligned[n - 1] + aligned[1]);
    }
  }
}
