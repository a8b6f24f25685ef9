// Arrays of every kind, 150 MiB in all, under a limit of 8 MiB.
// RUN: %in-empty-folder && mkdir disk && %cxx -O1 -pthread %s -o serial && %hpdlcxx -O1 -pthread %s -o program
// RUN: ./serial > expected && export HPDL_MEMORY=8M HPDL_SCRATCH=disk
// RUN: %mpirun -np 3 ./program | cmp - expected
// RUN: env SETTLE=1 ./program | cmp - expected
// RUN: not env DIE=1 %mpirun -np 2 ./program && rmdir disk

// RUN: not ./program 2>&1 | grep 'hpdl: cannot keep arrays in disk: No such file or directory; set HPDL_SCRATCH'
// RUN: for size in 512 5MB lots -1G 1K; do not env HPDL_MEMORY=$size ./program 2>&1 | grep 'must be a size' || exit; done
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

const int n = 2048;
static double fixed[n][n];
static int given[1 << 19] = {5};

static void show(const char *what, const double *a, long size) {
  unsigned long hash = 0;
  for (long i = 0; i < size; i += 7) hash = hash * 31 + static_cast<long>(a[i]);
  std::printf("%s %lu\n", what, hash), std::fflush(stdout);
}
static void (*volatile unseen)(const char *, const double *, long) = show;

static long residentMiB() {
  long pages = -1;
  FILE *file = std::fopen("/proc/self/statm", "r");
  if (std::fscanf(file, "%*d %ld", &pages) != 1) std::abort();
  std::fclose(file);
  return pages * sysconf(_SC_PAGESIZE) >> 20;
}

int main() {
  const long atStart = residentMiB();
  std::vector<double> flat(n * n);
  std::vector<std::vector<double>> narrow(4 * n, std::vector<double>(n / 4)), wide(n / 2, std::vector<double>(2 * n));
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) fixed[i][j] = i * 3 + j % 11 + given[j];
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) flat[i * n + j] += fixed[i][n - 1 - j];
#pragma hpdl independent
  for (int i = 0; i < 4 * n; i++)
    for (int j = 0; j < n / 4; j++) narrow[i][j] = flat[i * (n / 4) + j] + 1;
#pragma hpdl independent
  for (int i = 0; i < n / 2; i++)
    for (int j = 0; j < 2 * n; j++) wide[i][j] = flat[i * 2 * n + j] * 2;
  unseen("narrow", narrow[5000].data(), n / 4), unseen("wide", wide[900].data(), 2 * n);
  if (std::getenv("DIE")) std::raise(SIGKILL);

  // Memory that is used again starts as zeros.
  narrow = {}, wide = {};
  for (const long size : {100L, 5000L, 3000000L, 3000000L}) {
    auto *block = static_cast<double *>(std::calloc(size, sizeof(double)));
    unseen("fresh", block, size);
    std::memcpy(block, flat.data(), size * sizeof(double));
    block = static_cast<double *>(std::realloc(block, (size + size / 3) * sizeof(double)));
    unseen("moved", block, size), std::free(block);
  }

  FILE *file = std::tmpfile();
  std::fwrite(fixed, sizeof fixed / 4, 1, file), std::rewind(file);
  std::memset(flat.data(), 0, sizeof fixed / 2);
  if (std::fread(&flat[999], sizeof fixed / 4, 1, file) != 1) return 1;
  unseen("read", flat.data(), n * n);

  // Neither a child nor its parent sees what the other writes.
  int ends[2];
  char word = 0;
  if (pipe(ends) != 0) return 1;
  if (fork() == 0) {
    if (read(ends[0], &word, 1) == 1) show("child", flat.data(), n * n);
    fixed[0][0] = 99;
    _exit(0);
  }
  flat[7] = 1234;
  if (write(ends[1], &word, 1) != 1 || wait(nullptr) < 0) return 1;
  std::thread([] { show("thread", fixed[0], n * n); }).join();

  // 64 MiB have just been read. How soon they leave memory is up to the system's scheduler, so only that they do is tested.
  for (int naps = 0; std::getenv("SETTLE") && residentMiB() > atStart + 24; usleep(10000))
    if (++naps == 6000) return std::printf("%ld MiB more stay resident\n", residentMiB() - atStart);
}
