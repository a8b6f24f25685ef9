// The loop reads a map, whose contents have no hash. So whatever they may have come from must be the same.
// RUN: %in-empty-folder && %hpdlcxx -w %s -o program && mkdir shots && echo 1 > shots/a && echo 2 > grid
// RUN: export HPDL_CHECKPOINT=saves && not ./program && not ./program 2>&1 | grep 'resuming after 4 steps'
// DEFINE: %{refused} = not ./program 2>&1 | grep 'for all that can be told, since' | grep
// RUN: touch shots/b && %{refused} 'the list of the folder shots has changed' && rm shots/b
// RUN: touch extra && %{refused} 'the presence of extra has changed' && rm extra
// RUN: echo 22 > grid && %{refused} 'the status of grid has changed'
#include <cstdio>
#include <dirent.h>
#include <map>
#include <sys/stat.h>

int main() {
  std::map<int, long> given;
  struct stat status;
  stat("grid", &status);
  given[0] = status.st_size;
  std::FILE *extra = std::fopen("extra", "r");
  given[1] = extra && std::fclose(extra) == 0;
  DIR *folder = opendir("shots");
  while (readdir(folder)) given[2]++;
  closedir(folder);
  long sum = 0;
  for (int t = 0; t < 6; t++) {
#pragma hpdl checkpoint every(4)
    sum += given.at(t % 3);
  }
  return sum != 0;
}
