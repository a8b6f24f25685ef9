// RUN: %in-empty-folder && %cc %s -o serial -lm && %hpdlc -w %s -o program -lm
// DEFINE: %{list} = find . -printf '%%p %%m\n' | sort
// RUN: mkdir expected run && (cd expected && ../serial > out && %{list} > ../modes) && cd run
// RUN: export HPDL_CHECKPOINT=%t/saves && not env DIE=2 ../program && not env DIE=6 %mpirun -np 2 ../program
// RUN: not env DIE=10 ../program && %mpirun -np 2 ../program > out 2> ../err && grep 'resuming after 8 steps' ../err
// RUN: diff -r . ../expected && %{list} | diff - ../modes
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void need(int success, const char *what) {
  if (!success) perror(what), exit(9);
}

static int mode_of(const char *name) {
  struct stat status;
  return stat(name, &status) == 0 ? status.st_mode & 0777 : -1;
}

int main(void) {
  // The code before the loop does not see the folders that the first run has made later.
  char folder[32], name[64];
  int runs = 0;
  do sprintf(folder, "run%d", runs++);
  while (mode_of(folder) >= 0);
  glob_t found;
  need(!opendir(folder) && glob("run*/later", 0, NULL, &found) == GLOB_NOMATCH, "looking");
  need(mkdir(folder, 0700) == 0 && mode_of(folder) > 0 && chdir(folder) == 0, folder);
  close(creat("flag", 0600));
  setenv("EARLY", "yes", 1);
  const int process = getpid();
  volatile double x = 1;
  // Copies of a descriptor share its position, and others do not.
  const int writer = creat("letters", 0600), reader = open("letters", O_RDONLY), other = open("letters", O_RDONLY);
  const int readers[] = {reader, other, dup(reader), other};
  need(write(writer, "abcdefghijklmnop", 16) == 16, "letters");
  errno = 0;

  for (int t = 0; t < 14; t++) {
#pragma hpdl checkpoint every(4) keep()
    if (t == 1) {
      need(mkdir("later", 0755) == 0 && chdir("later") == 0 && rename("../flag", "flag") == 0, "later");
      umask(077), fesetround(FE_UPWARD), setenv("PHASE", "two", 1), unsetenv("EARLY");
      feraiseexcept(FE_DIVBYZERO);
      errno = EDOM;
    }
    sprintf(name, "/proc/%d/statm", getpid());
    need(getpid() == process && kill(process, 0) == 0 && access(name, R_OK) == 0, name);
    char letter;
    need(read(readers[t % 4], &letter, 1) == 1, "letters");
    x = x / 3 + letter;
    char draft[] = "draftXXXXXX";
    const int fd = mkstemp(draft);
    dprintf(fd, "%a %o %o %d %d\n", x, mode_of("flag"), t > 0 ? mode_of("..") : 0, !getenv("PHASE"), !getenv("EARLY"));
    need(fchmod(fd, 0400 + t) == 0 && close(fd) == 0 && chmod("flag", 0600 + t) == 0, "flag");
    if (t > 0) need(chmod("..", 0700 + t) == 0, "the folder");
    if (getenv("DIE") && atoi(getenv("DIE")) == t) _exit(3);
    sprintf(name, "step%d", t), need(rename(draft, name) == 0, name);
  }
  close(creat("last", 0666));
  printf("%s %d %d\n", folder, fetestexcept(FE_DIVBYZERO) != 0, errno);
}
