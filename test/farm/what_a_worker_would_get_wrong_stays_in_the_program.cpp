// REQUIRES: farm
// RUN: %in-empty-folder && %farm create work --lease 2 && mkdir one two
// RUN: %cxx %s -o serial && %hpdlcxx %s -o program 2>&1 | FileCheck %s --check-prefix=WARNING
// RUN: (cd one && ../serial > output) && (cd two && HPDL_FARM=../work ../program > output 2> ../notes)
// RUN: diff -r one two && FileCheck %s < notes
// WARNING-DAG: calls of 'lastError' itself, {{.*}} 'errno' uses; if libraries keep nothing
// WARNING-DAG: calls of 'hadFlag' itself, {{.*}} 'fetestexcept' uses [-Whpdl-serial]
#include <cerrno>
#include <cfenv>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sys/stat.h>
#include <unistd.h>

// CHECK: 'lastError' is called by the program itself
#pragma hpdl remote
static int lastError() { return errno; }

// CHECK: 'parse' is called by the program itself
#pragma hpdl remote
static long parse(const char *text) {
  errno = 0;
  return std::strtol(text, nullptr, 10);
}

// CHECK: 'hadFlag' is called by the program itself
#pragma hpdl remote keep()
static bool hadFlag() { return std::fetestexcept(FE_DIVBYZERO) != 0; }

// CHECK: 'throughLink' is called by the program itself, {{.*}}/hard, which cannot be recorded
#pragma hpdl remote
static int throughLink() {
  std::ofstream("hard") << 'b';
  return std::ifstream("first").get();
}

// CHECK: 'isLink' is called by the program itself, {{.*}} it calls lstat
#pragma hpdl remote
static bool isLink() {
  std::ofstream("soft") << 'c';
  struct stat status;
  return lstat("soft", &status) == 0 && S_ISLNK(status.st_mode);
}

// CHECK: 'whileOpen' is called by the program itself, {{.*}}/second, which cannot be recorded
#pragma hpdl remote
static int whileOpen() {
  std::ifstream earlier("second");
  std::ofstream("second") << 'd';
  return earlier.get();
}

// CHECK: 'leak' is called by the program itself, {{.*}} it leaves a file open
#pragma hpdl remote
static void leak() { std::fputs("e", std::fopen("leaked", "w")); }

// CHECK: 'place' is called by the program itself, {{.*}} it calls ftell for a standard stream
#pragma hpdl remote
static long place() { return std::ftell(stdout); }

// CHECK: 'silence' is called by the program itself, {{.*}} changes a setting of the process
#pragma hpdl remote
static void silence() { std::cout.setstate(std::ios::failbit); }

// CHECK: 'shut' is called by the program itself
#pragma hpdl remote
static void shut() { std::fclose(stdout); }

int main() {
  errno = EDOM;
  const int before = lastError();
  parse("12");
  const int after = errno;
  std::feraiseexcept(FE_DIVBYZERO);
  std::cout << before << ' ' << after << ' ' << hadFlag() << '\n';
  std::ofstream("first") << 'a';
  std::ofstream("second") << 'a';
  if (link("first", "hard") != 0 || symlink("second", "soft") != 0) return 1;
  std::printf("%d\n", throughLink());
  std::printf("%d\n", isLink());
  std::printf("%d\n", whileOpen());
  leak();
  std::printf("%d\n", std::ifstream("leaked").get());
  std::printf("%ld\n", place());
  silence();
  std::cout << "unseen\n";
  shut();
  std::puts("unseen");
}
