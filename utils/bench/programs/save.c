/* Prints the seconds that one save of an array takes, or else, without HPDL_CHECKPOINT, that writing and syncing
   it takes. The argument is its size in MiB. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

int main(int argc, char **argv) {
  const long n = atol(argv[argc - 1]) * (1 << 20) / sizeof(double);
  double *a = malloc(n * sizeof *a), start = 0;
  const int plain = getenv("HPDL_CHECKPOINT") == NULL;
  for (int t = 0; t < 2; t++) {
#pragma hpdl checkpoint
    if (t == 1) break;
#pragma hpdl independent
    for (long i = 0; i < n; i++) a[i] = i * 0.37;
    start = now();
  }
  if (plain) {
    const int fd = open("plain.bin", O_WRONLY | O_CREAT | O_TRUNC, 0666);
    for (long done = 0, count; done < n * 8; done += count)
      if ((count = write(fd, (char *)a + done, n * 8 - done)) <= 0) return 1;
    if (fsync(fd) != 0) return 1;
  }
  printf("%f\n", now() - start);
  return 0;
}
