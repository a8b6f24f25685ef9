// The pages of a scanned table are read-only, and the kernel takes no fault on them.
// RUN: %compare %s --ranks 2,3
#define _GNU_SOURCE
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { n = 5003 };
static long a[n], b[n];
static struct {
  int table[n];
  struct rlimit limit;
  char folder[4096];
  sigset_t signals;
  cpu_set_t cores;
  struct pollfd file;
  int ends[2], rest[n];
} all;

static void gather(const int *table, int result) {
  long sum = 0;
#pragma hpdl independent
  for (int i = 0; i < n; i++) a[i] = b[i] + i;
#pragma hpdl independent
  for (int i = 0; i < n; i++) sum += b[i] = a[table[i]] % 983;
  printf("%d %ld\n", result, sum);
}

int main(void) {
  int *table = aligned_alloc(4096, 20480);
  for (int i = 0; i < n; i++) all.table[i] = table[i] = i;
  gather(all.table, 0);
  gather(all.table, getrlimit(RLIMIT_CORE, &all.limit));
  gather(all.table, !getcwd(all.folder, sizeof all.folder));
  gather(all.table, sigprocmask(SIG_BLOCK, NULL, &all.signals));
  gather(all.table, sigpending(&all.signals));
  gather(all.table, sched_getaffinity(0, sizeof all.cores, &all.cores));
  all.file.fd = -1;
  gather(all.table, prlimit(0, RLIMIT_CORE, NULL, &all.limit));
  gather(all.table, poll(&all.file, 1, 0));
  gather(all.table, pthread_getname_np(pthread_self(), all.folder, 16));
  gather(all.table, pipe(all.ends));

  gather(table, 0);
  gather(table, madvise(table + 3072, 4096, MADV_DONTNEED));
  mprotect(table, 20480, PROT_READ | PROT_WRITE);
  table[4900] = 7;
  gather(table, 0);

  // A call that fails leaves its result as it was.
  static struct timespec times[n];
#pragma hpdl independent
  for (int i = 0; i < n; i++) times[i] = (struct timespec){i, 1};
  clock_gettime(9999, &times[n - 1]);
  printf("%ld\n", times[n - 1].tv_sec);
}
