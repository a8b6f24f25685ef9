// RUN: %compare %s
// FLAGS: -D_GNU_SOURCE -D_FORTIFY_SOURCE=2 -D_FILE_OFFSET_BITS=64
#include "Inputs/agreed.h"

#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>
#include <wchar.h>

static long sum_of(FILE *file) {
  long sum = 0;
  for (int c; (c = getc(file)) != EOF;) sum = (31 * sum + c) % 1000003;
  return sum;
}

static void streams(void) {
  for (int round = 0; round < 3; round++) {
    FILE *log = fopen("log", "a");
    for (int i = 0; i < 3000; i++) fprintf(log, "%d\n", i * round);
    SHOW(ftell(log));
    fclose(log);
  }
  FILE *both = fopen("log", "r+"), *reader = fopen("log", "rm");
  fseek(both, -5000, SEEK_END);
  SHOW(getc(both));
  fseek(both, 0, SEEK_CUR);
  fputs("changed", both);
  fflush(both);
  SHOW(sum_of(reader));
  rewind(both);
  SHOW(sum_of(both));
  SHOW(fclose(both) + fclose(reader));

  FILE *scratch = tmpfile();
  fputs("kept nowhere", scratch);
  rewind(scratch);
  SHOW(sum_of(scratch));

  FILE *wide = fopen("wide", "wx");
  fwprintf(wide, L"left open %d\n", 3);
}

static void descriptors(void) {
  char name[] = "draftXXXXXX", text[8] = "";
  int fd = mkstemp(name), copy = dup(fd);
  struct iovec pieces[] = {{"one ", 4}, {"two ", 4}};
  SHOW(writev(fd, pieces, 2) + write(copy, "three", 5) + pwrite(fd, "T", 1, 4) + dprintf(fd, " %d", 4));
  SHOW(lseek(copy, 4, SEEK_SET));
  SHOW(read(fd, text, 3) + text[0]);
  SHOW(ftruncate(fd, 4096) + fsync(fd));
  SHOW(close(fd) + close(copy) + rename(name, "final"));
}

static void folders(void) {
  SHOW(mkdir("folder", 0777));
  SHOW(chdir("folder"));
  fclose(fopen("a.txt", "w"));
  SHOW(close(creat("b.txt", 0666)) + symlink("a.txt", "c.txt"));
  glob_t found;
  SHOW(glob("*.txt", 0, NULL, &found) ? -1 : (long)found.gl_pathc);
  DIR *folder = opendir(".");
  int removed = 0;
  for (struct dirent *entry; (entry = readdir(folder));) removed += unlink(entry->d_name) == 0;
  SHOW(removed + closedir(folder));
  SHOW(chdir("..") + rmdir("folder"));
  struct stat status;
  SHOW(stat("log", &status) + status.st_size);
  SHOW(access("folder", F_OK));
}

int main(void) {
  streams();
  descriptors();
  folders();
  if (!freopen("output", "w", stdout)) return 2;
  SHOW(printf("redirected\n"));
  return 0;
}
