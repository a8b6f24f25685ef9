/* Prints the seconds that one save of an array takes, or else, without HPDL_CHECKPOINT, that writing and
   syncing it takes. The argument is its size in MiB. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

/* A hypervisor takes back memory that has lain free for a few seconds. Filling the page cache is then several
   times slower, so both kinds of run first use and free as much as they are about to write. */
static void warm_free_memory(long size) {
  munmap(mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0), size);
}

static void write_plainly(const char *name, const char *bytes, long size) {
  const int fd = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0666);
  for (long done = 0; done < size;) {
    const long count = write(fd, bytes + done, size - done);
    if (count <= 0) abort();
    done += count;
  }
  if (fsync(fd) != 0) abort();
  close(fd);
}

int main(int argc, char **argv) {
  const long n = atol(argv[argc - 1]) * (1 << 20) / sizeof(double);
  double *a = malloc(n * sizeof *a), start = 0;
  const int plain = getenv("HPDL_CHECKPOINT") == NULL;
  for (int t = 0;; t++) {
#pragma hpdl checkpoint keep()
    if (plain && t > 0) write_plainly("plain", (char *)a, n * sizeof *a);
    if (t > 0) break;
#pragma hpdl independent
    for (long i = 0; i < n; i++) a[i] = i * 0.37;
    warm_free_memory(n * sizeof *a);
    start = now();
  }
  printf("%f\n", now() - start);
  free(a);
  return 0;
}
