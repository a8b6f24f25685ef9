// REQUIRES: hosts, fuse
// RUN: %in-empty-folder && %start-hosts && mkdir server mounted
// RUN: %cc %S/Inputs/close_to_open.c $(pkg-config --cflags --libs fuse3) -o mount
// RUN: for host in host1 host2 host3; do %cluster on $host ./mount server mounted; done
// RUN: %cc %s -o serial && %cluster on host1 ./serial | FileCheck %s
// RUN: %hpdlc -Werror=hpdl-serial %s -o program && %on-hosts -np 3 ./program | FileCheck %s
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { n = 600 };
static long squares[n];

static int create(void) { return open("mounted/over-quota", O_WRONLY | O_CREAT | O_TRUNC, 0644); }

static void finish(const char *what, int fd) {
  const int result = close(fd);
  printf("%s: %s\n", what, result == 0 ? "closed" : strerror(errno));
}

int main(void) {
  // The runtime syncs the file before the loop, and so hears of the error first.
  // CHECK: before a loop: Disk quota exceeded
  int fd = create();
  write(fd, "text", 4);
#pragma hpdl independent
  for (long i = 0; i < n; i++) squares[i] = i * i;
  finish("before a loop", fd);

  // CHECK: on the last host: Disk quota exceeded
  fd = create();
#pragma hpdl independent
  for (long i = 0; i < n; i++)
    if (i == n - 1) pwrite(fd, &squares[i], 8, 8 * i);
  finish("on the last host", fd);

  // CHECK: nothing: closed
  finish("nothing", create());
}
