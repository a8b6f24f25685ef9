// RUN: %compare %s
// RUN: %hpdlcxx %s -o %t && rm -rf %t.dir && mkdir %t.dir && cd %t.dir
// RUN: not %mpirun -np 2 %t irreversible 2>&1 | FileCheck %s
// STDIN: seq 3000
// EACH: full limit format input overwrite wide
#include "Inputs/agreed.h"

#include <csignal>
#include <cstdlib>
#include <cwchar>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <map>
#include <string>
#include <sys/resource.h>

static FILE *plain, *appended, *piped, *other;
static std::ofstream *table;

static long changeFormat(int i) {
  if (i == 7) std::cout << std::fixed << std::setprecision(2), *table << std::hex;
  return 0;
}

/// Each gives the loop another reason to run again.
static const std::map<std::string, long (*)(int)> troubles{
    {"full", [](int i) -> long { return i > 12 && fprintf(other, "%d\n", i) < 0; }},
    {"limit", [](int i) -> long { return fprintf(other, "%100000d\n", i); }},
    {"format", changeFormat},
    {"input",
     [](int i) {
       long next = 0;
       return changeFormat(i) + (scanf("%ld", &next) == 1 ? next * i : -1);
     }},
    {"overwrite",
     [](int i) -> long {
       std::ofstream("latest") << i << '\n';
       std::ofstream("log", std::ios::app) << i << '\n';
       return 0;
     }},
    {"wide", [](int i) -> long { return i % 9 == 3 ? fgetwc(other) : 0; }},
    {"irreversible", [](int i) { return changeFormat(i) + system("true"); }},
};
static long (*volatile trouble)(int);

static void (*volatile report)(int) = [](int i) {
  std::cout << i / 3.0 << (i % 4 ? " " : "\n");
  fprintf(stderr, "%d,", i);
  for (FILE *file : {plain, appended, piped}) fprintf(file, "%d\n", i);
  *table << i << '\n';
};

int main(int, char **argv) {
  const std::string name = argv[1];
  trouble = troubles.at(name);
  std::ofstream("letters") << "abcdefgh";
  other = name == "wide" ? fopen("letters", "r") : fopen(name == "full" ? "/dev/full" : "other", "w");
  if (name != "wide") setvbuf(other, nullptr, _IONBF, 0);
  if (name == "limit") {
    const rlimit small{1234567, RLIM_INFINITY};
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
  }
  plain = fopen("plain", "w");
  appended = fopen("appended", "a");
  piped = popen("cat > piped", "w");
  table = new std::ofstream("table");
  report(-1);

  long sum = 0;
  // CHECK: rerun.cpp:[[@LINE+1]]: hpdl: an iteration leaves a stream in another format
#pragma hpdl independent reads() writes()
  for (int i = 0; i < 30; i++) {
    report(i);
    sum += trouble(i);
  }
  report(30);
  SHOW(sum);
  SHOW(ftell(plain) + ftell(appended) + ferror(other) + getchar());
  SHOW(pclose(piped));
  delete table;
}
