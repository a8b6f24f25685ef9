// The disk is a small one of this test's own, in a namespace of its own.
// REQUIRES: hosts
// RUN: %in-empty-folder && mkdir disk && %hpdlc -O1 %s -o program && export HPDL_MEMORY=1M HPDL_SCRATCH=disk
// DEFINE: %{on-small-disk} = unshare --mount sh -c 'mount -t tmpfs -o size=4m none disk && "$@"' sh
// RUN: not %{on-small-disk} %mpirun -np 2 ./program 2>&1 | FileCheck %s
// RUN: not %{on-small-disk} ./program /dev/zero 2>&1 | FileCheck %s
// CHECK: hpdl: cannot keep arrays in disk: {{the disk is full|No space left}}
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv) {
  const int n = 1 << 22;
  int *a = malloc(n * sizeof *a);
  if (argc > 1) return read(open(argv[1], O_RDONLY), a, n * sizeof *a) < 0;
#pragma hpdl independent
  for (int i = 0; i < n; i++) a[i] = i;
  return a[n - 1] == 0;
}
