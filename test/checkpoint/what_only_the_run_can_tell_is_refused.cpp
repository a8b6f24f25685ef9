// RUN: %in-empty-folder && %hpdlcxx %s -o program && export HPDL_CHECKPOINT=saves
// RUN: not ./program stack 2>&1 | grep "'p' points into an object that also holds pointers; give its length"
// RUN: not ./program heap 2>&1 | grep "'p' points into an object that also holds pointers"
// RUN: not ./program vector 2>&1 | grep "a pointer leads into 'grown', which the loop may move"
// RUN: not ./program tmpfile 2>&1 | grep "has a pipe or a temporary file open"
// RUN: not ./program open 2>&1 | grep "other files are open than when the loop began"
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <vector>

struct Mixed {
  double values[4];
  FILE *log;
};

int main(int, char **argv) {
  const auto is = [&](const char *word) { return std::strcmp(argv[1], word) == 0; };
  Mixed local = {{}, stdout};
  std::vector<double> grown(4), fixed(4);
  double *p = is("stack")    ? local.values
              : is("heap")   ? (new Mixed(local))->values
              : is("vector") ? grown.data()
                             : fixed.data();
  const bool opens = is("open");
  if (is("tmpfile")) tmpfile();
  for (int t = 0; t < 3; t++) {
#pragma hpdl checkpoint
    p[t]++;
    grown.push_back(t);
    if (opens) creat("late", 0666);
  }
}
