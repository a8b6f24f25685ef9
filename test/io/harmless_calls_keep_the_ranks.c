// RUN: env OMP_NUM_THREADS=3 %compare %s
// RUN: clang -fopenmp -O1 %s -o %t.serial && env HPDL_CC=clang %hpdlc -fopenmp -O1 %s -o %t
// RUN: rm -rf %t.dir && mkdir %t.dir && cd %t.dir && %t.serial > serial.txt
// RUN: env OMP_NUM_THREADS=3 %mpirun -np 2 %t 2>&1 | diff serial.txt -
// FLAGS: -fopenmp
#define _GNU_SOURCE
#include "Inputs/agreed.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __x86_64__
int old_stat(int version, const char *path, struct stat *status);
__asm__(".symver old_stat, __xstat@GLIBC_2.2.5");
#else
#define old_stat(version, path, status) stat(path, status)
#endif

int main(void) {
  for (int fd = 3; fd < 1024; fd++) close(fd);
  closefrom(3);
  SHOW(open("log", O_RDWR | O_CREAT | O_TRUNC | O_APPEND, 0666));
  SHOW(dup2(3, 9));
  SHOW(isatty(1) + isatty(2));
  SHOW(syscall(SYS_gettid) > 0);

  int errors = dup(2);
  dup2(9, 2);
  errno = ENOENT;
  perror("once");
  dup2(errors, 2);
  closefrom(3);

  // A file that nothing can change may be mapped, and changed once it is unmapped.
  int fd = open("log", O_RDONLY);
  char *view = mmap(NULL, 4, PROT_READ, MAP_SHARED, fd, 0);
  SHOW(view[3] + munmap(view, 4) + close(fd));
  fclose(fopen("log", "a"));

  char name[] = "nameXXXXXX", *other = tempnam(".", "x");
  mktemp(name);
  SHOW_AGREED(name[4] + 256 * name[7] + 65536 * other[strlen(other) - 1]);
  int made = 0;
  for (int k = 0; k < 50; k++) {
    struct stat status;
    made += old_stat(1, "folder", &status) != 0 ? mkdir("folder", 0777) == 0 : rmdir("folder");
  }
  SHOW(made);

  // On several threads, each rank would get the list in another order.
  static int list[20000];
  int count = 0;
#pragma omp parallel for schedule(dynamic, 10)
  for (int i = 0; i < 20000; i++)
    if (i % 3) {
#pragma omp critical
      list[count++] = i;
    }
  long order = 0, sum = 0;
#pragma omp parallel for reduction(+ : order)
  for (int k = 0; k < count; k++) order += (long)k * list[k];
  SHOW_AGREED(order);
#pragma hpdl independent
  for (int k = 0; k < count; k++) sum += list[k];
  SHOW(sum);
}
