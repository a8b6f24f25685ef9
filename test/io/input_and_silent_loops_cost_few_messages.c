// RUN: %cc -shared -fPIC %S/Inputs/count_messages.c -o %t.so
// RUN: %hpdlc -Werror -O1 %s -o %t
// RUN: %mpirun -np 2 bash -c 'exec env LD_PRELOAD="$0.so" "$0" < <(seq 160000)' %t | FileCheck %s
// CHECK: 1008895 characters in few messages
// CHECK: checked loops in few messages
#define _GNU_SOURCE
#include <assert.h>
#include <dlfcn.h>
#include <stdio.h>

static double cells[100];

int main(void) {
  const volatile long *sent = dlsym(RTLD_DEFAULT, "messages_sent");
  long before = *sent, characters = 0;
  while (getchar() != EOF) characters++;
  printf("%ld characters in %s messages\n", characters, *sent > before && *sent - before < 5000 ? "few" : "many");

  before = *sent;
  for (int step = 0; step < 1000; step++) {
#pragma hpdl independent
    for (int i = 0; i < 100; i++) {
      assert(cells[i] >= 0);
      cells[i] += i;
    }
  }
  printf("checked loops in %s messages\n", *sent - before < 1100 ? "few" : "many");
  return 0;
}
