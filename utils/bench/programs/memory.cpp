// Fills two arrays of BYTES each, sums them, and prints the most KiB that a rank has held and still holds.
// Build it with -DBYTES=N and one of -DMALLOC, -DCALLOC, -DNEW, -DSTATIC and -DVECTOR.
#include <cstdio>
#include <cstdlib>
#include <vector>

#ifndef BYTES
#define BYTES (1L << 30)
#endif
constexpr long n = BYTES / sizeof(double);

int main() {
#if defined(STATIC)
  static double a[n], b[n];
#elif defined(VECTOR)
  std::vector<double> a(n);
#pragma hpdl decompose a(block)
  std::vector<double> b(n);
#pragma hpdl decompose b(block)
#elif defined(NEW)
  auto *a = new double[n], *b = new double[n];
#elif defined(CALLOC)
  auto *a = static_cast<double *>(std::calloc(n, sizeof(double)));
  auto *b = static_cast<double *>(std::calloc(n, sizeof(double)));
#else
  auto *a = static_cast<double *>(std::malloc(BYTES)), *b = static_cast<double *>(std::malloc(BYTES));
#endif
#pragma hpdl independent
  for (long i = 0; i < n; i++) a[i] = static_cast<double>(i % 7);
#pragma hpdl independent
  for (long i = 1; i < n - 1; i++) b[i] = a[i - 1] + a[i + 1];
  double sum = 0;
#pragma hpdl independent
  for (long i = 1; i < n - 1; i++) sum += b[i];
  std::printf("checksum %.0f\n", sum);

  // Each rank reads its own figures, where replicated code would get rank 0's.
  long peak = 0, held = 0;
#pragma hpdl independent reduction(max : peak, held)
  for (int k = 0; k < 64; k++) {
    std::FILE *file = std::fopen("/proc/self/status", "r");
    char line[256];
    while (std::fgets(line, sizeof line, file) != nullptr) {
      long size = 0;
      if (std::sscanf(line, "VmHWM: %ld", &size) == 1 && size > peak) peak = size;
      if (std::sscanf(line, "VmRSS: %ld", &size) == 1 && size > held) held = size;
    }
    std::fclose(file);
  }
  std::printf("peak %ld\nheld %ld\n", peak, held);
}
