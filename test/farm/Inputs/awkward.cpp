#include <cstdio>
#include <cstdlib>
#include <search.h>
#include <stdexcept>
#include <string>
#include <thread>
#include <unistd.h>

// A worker runs this too, and must not repeat what it does.
static const int logged = [] {
  std::FILE *file = std::fopen("started", "a");
  std::fputs("once\n", file);
  return std::fclose(file);
}();

#pragma hpdl remote
static int throwing(int i) {
  std::printf("trying %d\n", i);
  if (i == 3) throw std::runtime_error("odd");
  return i;
}

#pragma hpdl remote
static int square(int i) { return i * i; }

// What it writes depends on what the calls before it have written.
#pragma hpdl remote
static void record(int i) {
  std::FILE *file = std::fopen("table", "a");
  if (std::ftell(file) == 0) std::fputs("heading\n", file);
  std::fprintf(file, "%d\n", i);
  std::fclose(file);
}

#pragma hpdl remote
static int external(int i) { return std::system(("echo " + std::to_string(i) + " >> echoes").c_str()); }

// The program has this file open.
#pragma hpdl remote
static void rewrite(int i) {
  std::FILE *file = std::fopen("held", "r+");
  std::fprintf(file, "%d", i);
  std::fclose(file);
}

#pragma hpdl remote
static int flushed() {
  std::fflush(nullptr);
  return std::fgetc(std::fopen("held", "r"));
}

#pragma hpdl remote
static long lookUp() { return reinterpret_cast<long>(hsearch({const_cast<char *>("key"), nullptr}, FIND)->data); }

#pragma hpdl remote
static int counted() {
  static int calls;
  return ++calls;
}

// It never returns for the argument that a rehearsal gives it.
#pragma hpdl remote
static int touchy(int value) {
  while (value < 0) pause();
  return value;
}

static void prepare(int i) {
  std::FILE *file = std::fopen(("prepared" + std::to_string(i)).c_str(), "wx");
  std::printf("%d\n", file != nullptr && std::fclose(file) == 0);
}

int main() {
  int results[8] = {};
  try {
#pragma hpdl independent
    for (int i = 0; i < 8; i++) results[i] = throwing(i);
  } catch (const std::exception &error) {
    std::printf("%s after %d, before %d\n", error.what(), results[2], results[4]);
  }
#pragma hpdl independent
  for (int i = 0; i < 8; i++) {
    prepare(i);
    results[i] = square(i);
  }
#pragma hpdl independent
  for (int i = 0; i < 8; i++) record(i);
#pragma hpdl independent
  for (int i = 0; i < 4; i++) results[i] += external(i);
  const int process = gettid();
#pragma hpdl independent
  for (int i = 0; i < 2; i++) results[i] = touchy(gettid() == process ? i : -1);
  std::fputs("7", std::fopen("held", "w"));
  rewrite(1);
  results[3] += flushed();
  hcreate(1);
  hsearch({const_cast<char *>("key"), reinterpret_cast<void *>(77)}, ENTER);
  results[3] += lookUp();
  for (int i = 0; i < 3; i++) results[3] += counted();
  std::thread([&] { results[7] += touchy(5); }).join();
  std::printf("%d %d %d\n", results[3], results[7], logged);
}
