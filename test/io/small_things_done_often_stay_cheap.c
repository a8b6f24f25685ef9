// RUN: %cc -shared -fPIC %S/Inputs/count_messages.c -o %t.so
// RUN: %hpdlc -Werror -O1 -pthread %s -o %t
// RUN: %mpirun -np 3 env LD_PRELOAD=%t.so %t > %t.out
// RUN: head -n 100000 %t.out > %t.lines && seq 100000 | cmp - %t.lines && tail -n +100001 %t.out | FileCheck %s
// RUN: %mpirun -np 2 %t by-line | FileCheck %s --check-prefix=ASKED
// RUN: not %mpirun -np 2 %t differ often 2>&1 | FileCheck %s --check-prefix=DIFFER
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static long writes(void) {
  long count = 0;
  char line[100];
  FILE *file = fopen("/proc/self/io", "r");
  while (fgets(line, sizeof line, file)) sscanf(line, "syscw: %ld", &count);
  fclose(file);
  return count;
}

static long nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000L + now.tv_nsec;
}

// glibc's mark on a stream that getc must lock.
static int locks(FILE *file) { return (file->_flags2 & 0x80) != 0; }

static void *nothing(void *argument) { return argument; }

int main(int argc, char **argv) {
  if (argc > 2) {
    // DIFFER: the ranks took different paths
    const long readings = 200000 + atoi(getenv("OMPI_COMM_WORLD_RANK") ?: getenv("PMI_RANK"));
    for (long i = 0; i < readings; i++) time(NULL);
    return 0;
  }
  if (argc > 1) setlinebuf(stdout);
  long before = writes();
  for (int i = 1; i <= (argc > 1 ? 12000 : 100000); i++) printf("%d\n", i);
  // CHECK: lines in few writes
  // ASKED: lines in many writes
  printf("lines in %s writes\n", writes() - before < 10000 ? "few" : "many");
  if (argc > 1) return 0;

  const volatile long *sent = dlsym(RTLD_DEFAULT, "messages_sent");
  before = *sent;
  unsigned long hash = 0;
  long last = 0, backwards = 0;
  for (int i = 0; i < 1000000; i++) {
    const long now = nanoseconds();
    backwards += now < last;
    hash = hash * 31 + now + time(NULL);
    last = now;
  }
  // A reading after a pause is a new one, although the ranks have not met.
  usleep(20000);
  // CHECK-NEXT: readings in few messages, 0 backwards, pause seen 1
  printf("readings in %s messages, %ld backwards, pause seen %d\n", *sent - before < 400000 ? "few" : "many",
         backwards, nanoseconds() - last >= 20000000);

  unsigned long least = -1, most = 0;
#pragma hpdl independent reduction(min : least) reduction(max : most)
  for (int i = 0; i < 60; i++) {
    if (hash < least) least = hash;
    if (hash > most) most = hash;
  }
  // CHECK-NEXT: the same on all ranks 1
  printf("the same on all ranks %d\n", least == most);

  FILE *file = fopen("/dev/null", "r");
  const int alone = locks(stdin) + locks(file);
  pthread_t thread;
  pthread_create(&thread, NULL, nothing, NULL);
  pthread_join(thread, NULL);
  // CHECK-NEXT: 0 streams are locked with one thread, and 2 with more
  printf("%d streams are locked with one thread, and %d with more\n", alone, locks(stdin) + locks(file));
}
