// REQUIRES: hosts, fuse
// RUN: %in-empty-folder && %start-hosts && mkdir server mounted local
// RUN: %cc %S/Inputs/close_to_open.c $(pkg-config --cflags --libs fuse3) -o mount
// RUN: for host in host1 host2 host3; do %cluster on $host ./mount server mounted; done
// RUN: %cc %s -o serial && ./serial local > expected
// RUN: %hpdlc -Werror=hpdl-serial %s -o program
// RUN: %on-hosts -np 3 env HPDL_PROFILE=%t/profile.json ./program mounted | diff expected - && diff -r local server
// RUN: grep -o '"iterations":\[200,200,200\]' profile.json | count 6
// RUN: not %on-hosts -np 3 ./program mounted update 2>&1 | grep 'overwrite each other in .*named'
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { n = 600 };
static long seen[n];

static void fill(int fd, long factor) {
  for (long i = 0; i < n; i++) pwrite(fd, &(long){factor * i}, 8, 8 * i);
}

static long get(int fd, long i) {
  long value = -1;
  pread(fd, &value, 8, 8 * i);
  return value;
}

static void show(const char *what, int fd) {
  long inMemory = 0, inFile = 0;
  for (long i = 0; i < n; i++) inMemory += seen[i], inFile += get(fd, i);
  printf("%s %ld %ld\n", what, inMemory, inFile);
}

int main(int argc, char **argv) {
  chdir(argv[1]);
  const int fd = open("shared", O_RDWR | O_CREAT | O_TRUNC, 0644);
  fill(fd, 1);
#pragma hpdl independent
  for (long i = 0; i < n; i++) seen[i] = get(fd, i);
  show("rank 0's writes", fd);

  fill(fd, 2);
#pragma hpdl independent
  for (long i = 0; i < n; i++) seen[i] = get(fd, i);
  show("its later writes", fd);

#pragma hpdl independent
  for (long i = 0; i < n; i++) {
    const long value = get(fd, i) + 1;
    pwrite(fd, &value, 8, 8 * i);
    seen[i] = get(fd, i);
  }
  show("an iteration's own writes", fd);

#pragma hpdl independent
  for (long i = 0; i < n; i++) seen[i] = get(fd, n - 1 - i);
  show("those of other ranks", fd);

  const int named = open("named", O_RDWR | O_CREAT | O_TRUNC, 0644);
  fill(named, 5);
#pragma hpdl independent
  for (long i = 0; i < n; i++) {
    const int own = open("named", O_RDONLY);
    seen[i] = get(own, i);
    close(own);
  }
  show("read by name", named);

  const int access = argc > 2 ? O_RDWR : O_WRONLY;
#pragma hpdl independent
  for (long i = 0; i < n; i++) {
    const int own = open("named", access);
    pwrite(own, &i, 8, 8 * i);
    close(own);
  }
  show("written by name", named);
}
