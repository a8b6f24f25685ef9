// Fills two arrays of BYTES each, sums them, and prints the most KiB that a rank has held and still holds.
// Build it with -DBYTES=N and one of -DMALLOC, -DCALLOC, -DNEW, -DSTATIC and -DVECTOR. With -DREAD or
// -DPARSE, the arrays come from a file, which it writes in the working folder and then removes.
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <vector>

#ifndef BYTES
#define BYTES (1L << 30)
#endif
constexpr long n = BYTES / sizeof(double);

int main() {
#if defined(STATIC)
  static double a[n], b[n];
#elif defined(VECTOR)
  std::vector<double> a(n), b(n);
#elif defined(NEW)
  auto *a = new double[n], *b = new double[n];
#elif defined(CALLOC)
  auto *a = static_cast<double *>(std::calloc(n, sizeof(double)));
  auto *b = static_cast<double *>(std::calloc(n, sizeof(double)));
#else
  auto *a = static_cast<double *>(std::malloc(BYTES)), *b = static_cast<double *>(std::malloc(BYTES));
#endif
#ifdef READ
  std::FILE *data = std::fopen("memory.data", "w+b");
  std::vector<double> part(7000);
  for (std::size_t i = 0; i < part.size(); i++) part[i] = static_cast<double>(i % 7);
  for (long i = 0; i < n; i += 7000) std::fwrite(part.data(), sizeof(double), part.size(), data);
  std::rewind(data);
  for (long i = 0; i < n; i += 1024)
    if (std::fread(&a[i], sizeof(double), 1024, data) != 1024) return 1;
  std::fclose(data);
  std::ifstream("memory.data").read(reinterpret_cast<char *>(&b[0]), BYTES);
  std::remove("memory.data");
#elif defined(PARSE)
  std::FILE *text = std::fopen("memory.data", "w+");
  for (long i = 0; i < n; i += 7) std::fputs("0123456", text);
  std::rewind(text);
  for (long i = 0; i < n; i++) a[i] = std::getc(text) - '0';
  std::fclose(text);
  std::remove("memory.data");
#else
#pragma hpdl independent
  for (long i = 0; i < n; i++) a[i] = static_cast<double>(i % 7);
#endif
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
