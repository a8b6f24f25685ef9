// RUN: %in-empty-folder && %cxx %s -o serial && %hpdlcxx -w %s -o program && mkdir expected run
// RUN: (cd expected && ../serial) && cd run && export HPDL_CHECKPOINT=../saves
// RUN: not env DIE=9 ../program && %mpirun -np 2 ../program 2>&1 | grep 'resuming after 9 steps'
// RUN: diff -r . ../expected
#include <cfenv>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fcntl.h>
#include <fstream>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

int main() {
  std::ofstream("short") << "12";
  std::ifstream numbers("short");
  std::FILE *letters = std::fopen("short", "r"), *now = std::fopen("even", "w"), *next = std::fopen("odd", "w");
  const int raw = creat("raw", 0600);
  unsigned short parameters[] = {1, 2, 3, 5, 7, 9, 11};
  for (int t = 0; t < 12; t++) {
#pragma hpdl checkpoint every(3) keep()
    if (t == 2) {
      while (std::fgetc(letters) != EOF) numbers.ignore(2);
      fcntl(raw, F_SETFL, O_APPEND);
      lcong48(parameters);
      feenableexcept(FE_DIVBYZERO);
    }
    if (lseek(raw, 0, SEEK_SET) != 0 || write(raw, &"abcdefghijkl"[t], 1) != 1) return 2;
    std::fprintf(now, "%d %d %ld %d\n", std::feof(letters), numbers.eof(), lrand48(), fegetexcept());
    std::FILE *other = now;
    now = next, next = other;

    // The process id is that of a run which has ended.
    cpu_set_t cores;
    clockid_t clock;
    if (sched_getaffinity(getpid(), sizeof cores, &cores) != 0 || sched_setaffinity(getpid(), sizeof cores, &cores) != 0 ||
        clock_getcpuclockid(getpid(), &clock) != 0 || getsid(getpid()) != getsid(0) ||
        getpriority(PRIO_PROCESS, getpid()) != getpriority(PRIO_PROCESS, 0))
      return 3;
    if (std::getenv("DIE") && t == std::atoi(std::getenv("DIE"))) _exit(1);
  }
}
