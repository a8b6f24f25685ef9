// RUN: %compare %s --ranks 2,3
// EXPECT: same-or-error
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <sys/stat.h>
#include <unistd.h>

constexpr int n = 9;

static FILE *openNumbered(const char *stem, int i, const char *mode) {
  char name[40];
  std::snprintf(name, sizeof name, "%s%d", stem, i);
  return std::fopen(name, mode);
}

static void put(const char *stem, int i, double value) {
  FILE *file = openNumbered(stem, i, "w");
  std::fprintf(file, "%g\n", value);
  std::fclose(file);
}

int main() {
  for (int i = 0; i < n; i++) put("in", i, i == 7 ? NAN : i), put("out", i, i == 7 ? NAN : -1);

  // It overwrites files that were there, and that it reads.
  double most = 0;
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    double e = 0;
    FILE *file = openNumbered("out", i, "r");
    if (std::fscanf(file, "%lf", &e) == 1) put("out", i, 2 * e);
    std::fclose(file);
    most = most > e ? most : e;
  }

  int made = 0;
  double product = 1;
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    char name[40];
    std::snprintf(name, sizeof name, "folder%d", i);
    made += mkdir(name, 0700) == 0;
    std::snprintf(name, sizeof name, "folder%d/file", i);
    put(name, i, i);
    FILE *log = std::fopen("log", "a");
    std::fprintf(log, "%d\n", i);
    std::fclose(log);
    product *= 1e-200;
  }

  try {
#pragma hpdl independent
    for (int i = 0; i < n; i++) {
      if (i == 4) throw 1;
      put("early", i, i);
      FILE *const file = openNumbered("in", i, "w");
      std::fputs("new", file);
      if (i == 7) std::abort();
      std::fclose(file);
    }
  } catch (int) {
    std::printf("%g %d %g %d %d\n", most, made, product, access("early3", F_OK), access("early8", F_OK));
  }

  // Iterations patch one file, which they open themselves or find open.
  FILE *const record = std::fopen("record", "w+");
  std::fputs("..................\n", record);
  std::fflush(record);
  try {
#pragma hpdl independent
    for (int i = 0; i < n; i++) {
      if (i == 4) throw 1;
      FILE *file = std::fopen("record", "r+");
      std::fseek(file, i, SEEK_SET);
      std::fputc('a', file);
      std::fclose(file);
    }
  } catch (int) {
  }
  const int descriptor = fileno(record);
  try {
#pragma hpdl independent
    for (int i = 0; i < n; i++)
      if (i == 4 || pwrite(descriptor, "b", 1, n + i) != 1) throw 1;
  } catch (int) {
  }

  // These calls cannot be taken back, so they wait for the serial run.
  int failures = 0;
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    char from[40], to[40];
    std::snprintf(from, sizeof from, "folder%d/file%d", i, i);
    std::snprintf(to, sizeof to, "moved%d", i);
    failures += std::rename(from, to) != 0;
    if (std::remove(to) != 0) std::exit(1);
    product *= 1e200;
  }
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    while (std::system("echo once >> commands") != 0) usleep(1000);
    most = most > i ? most : i;
  }
  std::printf("%d %g\n", failures, most);
}
