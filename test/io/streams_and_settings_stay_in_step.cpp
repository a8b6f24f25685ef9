// RUN: %compare %s
// STDIN: echo 123 456
#include "Inputs/agreed.h"

#include <clocale>
#include <cstdlib>
#include <cstring>
#include <csignal>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <sys/stat.h>

static std::ofstream *table;
static volatile std::sig_atomic_t signalled;

static void (*volatile configure)() = [] {
  setenv("HPDL_TEST_SET", "42", 1);
  unsetenv("HPDL_TEST_UNSET");
  putenv(const_cast<char *>("HPDL_TEST_PUT=7"));
  umask(027);
  std::signal(SIGUSR1, [](int number) { signalled = number; });
  setlocale(LC_ALL, "C.UTF-8");
  unsigned short parameters[] = {1, 2, 3, 5, 7, 9, 11};
  lcong48(parameters);
  *table << std::setprecision(12) << std::scientific << std::setfill('*') << "# x\n";
  std::cout << std::hex;
};

static void (*volatile mark)(int) = [](int iteration) {
  if (iteration % 7 == 1) setenv("HPDL_TEST_SET", std::to_string(iteration).c_str(), 1);
  if (iteration == 11) umask(077);
  if (iteration == 1) setlocale(LC_TIME, "C");
  if (iteration == 11) setlocale(LC_NUMERIC, "C");
};

static void count(FILE *out) {
#pragma hpdl independent
  for (int i = 0; i < 20; i++) fprintf(out, "%d ", i);
}

static void print() {
#pragma hpdl independent
  for (int i = 0; i < 20; i++) std::cout << i << '\n';
}

int main() {
  table = new std::ofstream("table");
  setenv("HPDL_TEST_UNSET", "1", 1);
#pragma hpdl single writes()
  configure();
  SHOW(atoi(getenv("HPDL_TEST_SET")) + atoi(getenv("HPDL_TEST_PUT")) + !getenv("HPDL_TEST_UNSET"));
  SHOW(umask(022));
  SHOW(MB_CUR_MAX);
  SHOW(lrand48());
  SHOW(table->precision() + table->fill() + table->flags());
  delete table;
  std::raise(SIGUSR1);
  SHOW(signalled);
#pragma hpdl independent writes() schedule(cyclic, 2)
  for (int i = 0; i < 20; i++) mark(i);
  SHOW(std::string(setlocale(LC_TIME, nullptr)).size() + 10 * std::string(setlocale(LC_NUMERIC, nullptr)).size());
  SHOW(atoi(getenv("HPDL_TEST_SET")));
  SHOW(umask(022));
  print();

  int first = 0, number = 0;
#pragma hpdl single
  {
    first = getchar();
    ungetc('7', stdin);
  }
  SHOW(scanf("%d", &number) + first + number);
  ungetc('9', stdin);
  print();
  SHOW(scanf("%d", &number) + number);

  std::cout << std::setw(10);
  print();

  std::ostringstream captured;
  std::streambuf *console = std::cout.rdbuf(captured.rdbuf());
  print();
  std::cout.rdbuf(console);
  std::cout << captured.str();

  char *text, fixed[100] = "";
  size_t size;
  FILE *memory = open_memstream(&text, &size);
  count(memory);
  fclose(memory);
  memory = fmemopen(fixed, sizeof fixed, "w");
  count(memory);
  fclose(memory);
  printf("%s\n%s\n", text, fixed);
  count(stdout);
}
