// RUN: %in-empty-folder && %hpdlcxx -w %s -o program && export HPDL_CHECKPOINT=saves
// DEFINE: %{twice} = sh -c 'rm -rf saves; ./program $0; ./program $0; test $? != 0' 2>&1
// RUN: %{twice} folder | FileCheck %s -DPART="the place in the list of a folder that stays open"
// RUN: %{twice} fmemopen | FileCheck %s -DPART="the state of a stream in memory that stays open"
// RUN: %{twice} memstream | FileCheck %s -DPART="the state of a stream in memory that stays open"
// RUN: %{twice} ungetc | FileCheck %s -DPART="what a stream has taken from one"
// RUN: %{twice} setstate | FileCheck %s -DPART="the table that 'random' uses"
// RUN: %{twice} signal | FileCheck %s -DPART="the handler of a signal"
// RUN: %{twice} rdbuf | FileCheck %s -DPART="the buffer or the locale of a C++ stream"
// RUN: %{twice} swap | FileCheck %s -DPART="the way in which one is open"
// CHECK: [[PART]] cannot be saved, so this run will resume only with HPDL_RESUME=anyway
// CHECK: was saved without [[PART]];
// RUN: %{twice} strtok | grep "strtok goes on in a text from before the save"
// RUN: %{twice} nothing | grep "resuming after 2 steps"
// RUN: not %hpdlcxx -DHANDLER -fsyntax-only %s 2>&1 | grep "cannot save the handler that a step gives to 'atexit'"
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dirent.h>
#include <fstream>
#include <iostream>

static const char *mode;
static bool is(const char *name) { return std::strcmp(mode, name) == 0; }

int main(int, char **argv) {
  mode = argv[1];
  std::ofstream("one") << "abcdef";
  std::ofstream("two") << "ghijkl";
  std::ifstream one("one"), two("two");
  FILE *file = is("ungetc") ? fopen("one", "r") : nullptr;
  char *text, words[] = "a b c d e", table[64];
  size_t size;
  DIR *folder = is("folder") ? opendir(".") : nullptr;
  FILE *memory = is("fmemopen") ? fmemopen(nullptr, 9, "w+") : is("memstream") ? open_memstream(&text, &size) : nullptr;
  strtok(words, " ");
  for (int t = 0; t < 3; t++) {
#pragma hpdl checkpoint every(2) keep()
    if (folder) readdir(folder);
    if (memory) fputc('x', memory);
    if (file) ungetc(fgetc(file) + 1, file);
    if (is("setstate")) initstate(1, table, sizeof table);
    if (is("signal")) signal(SIGUSR2, SIG_IGN);
    if (is("rdbuf")) std::cout.rdbuf(std::cerr.rdbuf());
    if (is("swap") && t == 0) one.swap(two);
    if (is("strtok")) strtok(nullptr, " ");
    char line[] = "x y";
    if (is("nothing") && strtok(line, " ")) strtok(nullptr, " ");
#ifdef HANDLER
    atexit(abort);
#endif
  }
  return 1;
}
