// SHARED: no
// ALSO: elsewhere.cpp
// EACH: 0 5
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <string>
#include <sys/stat.h>
#include <unistd.h>
#include <vector>

struct Padded {
  char tag;
  double value;
};

extern double scale;
#pragma hpdl remote reads(in[0 : n]) writes(out[0 : n])
void smooth(const double *in, double *out, int n);

#pragma hpdl remote
static Padded twice(Padded given) { return {char(given.tag + 1), 2 * given.value}; }

#pragma hpdl remote writes(text[0 : size])
static int describe(int i, char *text, int size) { return std::snprintf(text, size, "item %d", i * i); }

#pragma hpdl remote
static const char *parity(int i) { return i == 3 ? nullptr : i % 2 ? "odd" : "even"; }

#pragma hpdl remote
static double show(double x) {
  std::cout << x << ' ' << std::getenv("UNIT") << std::endl;
  return std::log(x);
}

#pragma hpdl remote writes(count)
static void increment(int &count) { count += 2; }

#pragma hpdl remote
static long store(int i) {
  const std::string name = "out/" + std::to_string(i);
  mkdir("out", 0777);
  std::ofstream(name + ".part") << i << '\n';
  std::rename((name + ".part").c_str(), name.c_str());
  std::ofstream("scratch" + std::to_string(i)) << "for a moment";
  struct stat status;
  stat(("scratch" + std::to_string(i)).c_str(), &status);
  unlink(("scratch" + std::to_string(i)).c_str());
  return status.st_size;
}

#pragma hpdl remote
static int leave(int i, int status) {
  std::printf("leaving? %d\n", i);
  if (status != 0 && i == 6) std::exit(status);
  return i;
}

static void fill(int *row, int length) {
#pragma hpdl independent
  for (int j = 0; j < length; j++) increment(row[j]);
}

int main(int, char **argv) {
  constexpr int n = 12, length = 3000;
  setenv("UNIT", "volts", 1);
  std::vector<double> grid(n * length), smoothed(n * length);
#pragma hpdl independent
  for (int k = 0; k < n * length; k++) grid[k] = k % 17;

  // Rows of spread arrays, a global of another file that changes between the loops, and two calls in a row.
  for (scale = 1; scale < 3; scale++) {
#pragma hpdl independent
    for (int i = 0; i < n; i++) {
      double half[length];
      smooth(&grid[i * length], half, length);
      smooth(half, &smoothed[i * length], length);
    }
    std::printf("%g %g\n", smoothed[5], smoothed[n * length - 2]);
  }

  // A reduction, a call that only some iterations make, and padding.
  double sum = 0;
#pragma hpdl independent collapse(2)
  for (int i = 0; i < 4; i++)
    for (int j = 10; j > 0; j -= 3)
      if ((i + j) % 3 != 0) sum += twice({'a', 1.0 * i * j}).value;
  std::printf("%g\n", sum);

  // A buffer that all iterations use, strings, and references.
  char text[32];
  int counts[n] = {1, 2, 3};
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    describe(i, text, sizeof text);
    const char *word = parity(i);
    increment(counts[i]);
    std::printf("%s is %s, %d\n", text, word ? word : "none", counts[i]);
  }

  // A longer loop inside a shorter one.
#pragma hpdl independent
  for (int i = 0; i < 2; i++) fill(&counts[i * n / 2], n / 2);
  std::printf("%d %d\n", counts[1], counts[n - 1]);

  // The formats of streams, the environment and errno.
  double logs[n];
  std::cout << std::fixed << std::setprecision(2);
  errno = 0;
#pragma hpdl independent
  for (int i = 0; i < n; i++) logs[i] = show(i - 1.5);
  std::printf("%g, %d\n", logs[n - 1], errno == EDOM);

  long sizes = 0;
#pragma hpdl independent
  for (int i = 0; i < n; i++) sizes += store(i);
  std::printf("%ld\n", sizes);

  const int status = std::atoi(argv[1]);
#pragma hpdl independent
  for (int i = 0; i < n; i++) counts[i] = leave(i, status);
  std::printf("%d\n", counts[n - 1]);
}
