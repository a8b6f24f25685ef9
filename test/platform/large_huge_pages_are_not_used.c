// The flags of the array's mapping say what the runtime has asked for. A private host lets the test change /sys.
// REQUIRES: hosts, huge-pages
// RUN: %in-empty-folder && %start-hosts && %hpdlc %s -o program
// RUN: echo 2097152 > size && %cluster on host1 mount --bind size /sys/kernel/mm/transparent_hugepage/hpage_pmd_size
// RUN: %head %mpirun -host host1 -np 2 ./program | grep -w hg
// RUN: echo 536870912 > size && %head %mpirun -host host1 -np 2 ./program | grep -w nh
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  char *array = malloc(64 << 20), line[500];
#pragma hpdl independent
  for (int i = 0; i < 64; i++) array[i << 20] = 1;
  const unsigned long inside = (unsigned long)array + (8 << 20);
  FILE *maps = fopen("/proc/self/smaps", "r");
  for (unsigned long begin = 0, end = 0, a, b; fgets(line, sizeof line, maps);)
    if (sscanf(line, "%lx-%lx ", &a, &b) == 2)
      begin = a, end = b;
    else if (begin <= inside && inside < end)
      fputs(line, stdout);
}
