// Each step reads what the one before has left in the files, so any that is not rolled back shows.
// RUN: %in-empty-folder && %cc %s -o serial && %hpdlc -w %s -o program
// RUN: mkdir start && cd start && echo 5 > restart && echo old > part && echo x > stale && seq 1200000 > table
// RUN: cd .. && cp -r start expected && (cd expected && ../serial > out)
// RUN: export HPDL_CHECKPOINT=%t/saves
// DEFINE: %{anew} = cd %t && rm -rf run saves && cp -r start run && cd run
// DEFINE: %{same} = diff -r --no-dereference . ../expected

// It dies before the first save, after it, while it repeats the code before the loop, and after the third.
// RUN: %{anew} && not env DIE=3 %mpirun -np 2 ../program && not env DIE=7 %mpirun -np 3 ../program
// RUN: not env EARLY=1 ../program && not env DIE=15 ../program
// RUN: %mpirun -np 2 ../program > out 2> ../err && grep 'resuming after 12 steps' ../err && %{same}

// The save before the last.
// RUN: %{anew} && not env DIE=14 ../program && truncate -s 9 ../saves/save-000003.h5
// RUN: ../program > out 2> ../err && grep 'resuming after 8 steps' ../err && %{same}

// A file that is written through a mapping.
// RUN: export MAP=1 && cd %t && rm -r expected && cp -r start expected && (cd expected && ../serial > out)
// RUN: %{anew} && not env DIE=6 %mpirun -np 2 ../program && not env DIE=7 ../program && not env DIE=11 ../program
// RUN: ../program > out && %{same}
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static void need(int success, const char *what) {
  if (!success) perror(what), exit(9);
}

static void die_at(int step) {
  if (getenv("DIE") && atoi(getenv("DIE")) == step) _exit(3);
}

static int number_in(const char *name) {
  int number = 0;
  FILE *file = fopen(name, "r");
  need(file && fscanf(file, "%d", &number) == 1, name);
  fclose(file);
  return number;
}

static void put(const char *name, const char *mode, int number) {
  FILE *file = fopen(name, mode);
  need(file != NULL, name);
  fprintf(file, "%d\n", number);
  fclose(file);
}

static void add(int fd, long offset, int amount) {
  int number = 0;
  need(pread(fd, &number, 4, offset) == 4, "pread");
  number += amount;
  need(pwrite(fd, &number, 4, offset) == 4, "pwrite");
}

static int *mapped;
static void count_in_mapping(int t) { mapped[t % 3] += t; }
static void (*volatile unseen)(int) = count_in_mapping;

int main(void) {
  const int rate = number_in("restart"), table = open("table", O_RDWR);
  FILE *log = fopen("log", "w");
  static int unmapped[3];
  char name[32];
  need(mkdir("results", 0777) == 0 && remove("stale") == 0, "setting up");
  put("swapped", "wx", 1), put("results/0", "w", 0), put("cut", "w", 123456789);
  need(symlink("results/0", "latest") == 0, "latest");
  fprintf(log, "%8d\n", 0);
  mapped = unmapped;
  if (getenv("MAP")) {
    const int fd = open("mapped", O_RDWR | O_CREAT | O_TRUNC, 0666);
    need(ftruncate(fd, 12) == 0, "mapped");
    mapped = mmap(NULL, 12, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
  }
  if (getenv("EARLY")) _exit(3);

  for (int t = 0; t < 18; t++) {
#pragma hpdl checkpoint every(4) keep(mapped[0:3])
    put("restart", "w", number_in("restart") + rate);
    put("next", "w", number_in("swapped") * 3 % 1001), need(rename("next", "swapped") == 0, "swapped");
    put("part", "a", t);
    sprintf(name, "part%d", t);
    if (t % 3 == 2) need(rename("part", name) == 0, name);

    sprintf(name, "results/%d", t + 1), put(name, "wx", number_in("latest") + t);
    need(unlink("latest") == 0 && symlink(name, "latest") == 0, "latest");
    sprintf(name, "results/%d", t), need(remove(name) == 0, name);
    need(mkdir("draft", 0777) == 0, "draft"), put("draft/step", "a", t);
    sprintf(name, "set%d", t), need(rename("draft", name) == 0, name);
    if (t == 13) need(remove("set1/step") == 0 && rmdir("set1") == 0, "set1");
    if (t == 6 || t == 13) need(truncate("cut", t == 6 ? 7 : 3) == 0, "cut");

    fprintf(log, "%d %d\n", t, number_in("cut"));
    rewind(log), fprintf(log, "%8d", t), fseek(log, 0, SEEK_END);
    add(table, 5000000 + t % 2, t);
#pragma hpdl independent
    for (int k = 0; k < 6; k++) add(table, 4 * k + (t == 14 ? k << 20 : 0), t + k);
    unseen(t);
    die_at(t);
  }
  printf("%d %d\n", rate, mapped[1]);
}
