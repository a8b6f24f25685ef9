// RUN: %compare %s
#include "Inputs/agreed.h"

#include <cerrno>
#include <fcntl.h>
#include <fstream>
#include <sys/stat.h>
#include <unistd.h>

#define SHOW_ERRNO(failed) (errno = 0, show(#failed, (failed) ? errno : -1))

int main() {
  SHOW_ERRNO(!fopen("missing", "r"));
  SHOW_ERRNO(!fopen("missing/file", "w"));
  SHOW_ERRNO(!fopen("fresh", "wx"));
  SHOW_ERRNO(!fopen("fresh", "wx"));
  SHOW_ERRNO(mkdir("folder", 0777));
  SHOW_ERRNO(mkdir("folder", 0777));
  SHOW_ERRNO(getc(fopen("folder", "r")) == EOF);
  SHOW_ERRNO(write(open("/dev/full", O_WRONLY), "x", 1) < 0);
  SHOW(getchar());

  FILE *full = fopen("/dev/full", "w");
  fputs("lost", full);
  SHOW_ERRNO(fclose(full));

  std::ofstream stream("/dev/full");
  SHOW((stream << "lost" << std::flush).bad());

  full = fopen("/dev/full", "w");
#pragma hpdl independent
  for (int i = 0; i < 9; i++)
    if (i > 6) fprintf(full, "%d\n", i);
  SHOW_ERRNO(fflush(full));
  SHOW(ferror(full));
}
