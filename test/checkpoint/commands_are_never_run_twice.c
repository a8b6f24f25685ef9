// Nobody hears of what another program does, so a run neither repeats one nor goes back behind it.
// RUN: %in-empty-folder && %cc %s -o serial && %hpdlc -w %s -o program
// RUN: mkdir expected && (cd expected && ../serial > out) && export HPDL_CHECKPOINT=%t/saves
// DEFINE: %{anew} = cd %t && rm -rf run saves && mkdir run && cd run

// The step after a command saves, whether or not that is due.
// RUN: %{anew} && not env DIE=7 %mpirun -np 2 ../program
// RUN: ../program > out 2> ../err && grep 'resuming after 6 steps' ../err && diff -r . ../expected

// RUN: %{anew} && not env DIE=5 ../program
// RUN: not ../program 2>&1 | grep "was saved before the end of 'echo 5 >> results/log', whose work cannot be undone"
// RUN: env HPDL_RESUME=anyway ../program && grep -c 5 results/log | grep -x 2

// One whose output the program reads would have to run again.
// RUN: export PIPE=1 && %{anew} && not env DIE=7 ../program 2>&1 | grep 'will resume only with HPDL_RESUME=anyway'
// RUN: not ../program 2>&1 | grep "the code before the loop starts 'echo > piped', which may do something twice"
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(void) {
  char text[64];
  const int status = system("rm -rf results; mkdir results; exit 7");
  // This one is known to change nothing.
  FILE *pipe = popen("echo 42 | head -1", "r");
  if (!fgets(text, sizeof text, pipe) || pclose(pipe) != 0) return 1;
  if (getenv("PIPE")) pclose(popen("echo > piped", "r"));
  long sum = atoi(text);
  for (int t = 0; t < 12; t++) {
#pragma hpdl checkpoint every(4) keep()
    sum += status * t;
    sprintf(text, "echo %d >> results/log", t);
    if (t % 5 == 0 && system(text) != 0) return 1;
    if (getenv("DIE") && atoi(getenv("DIE")) == t) _exit(3);
  }
  printf("%ld\n", sum);
}
