// RUN: %compare %s --ranks 2,3
// RUN: %hpdlcxx -fopenmp -fsyntax-only %s 2>&1 | FileCheck %s --implicit-check-not=warning:
// EXPECT: serial
// FLAGS: -fopenmp
#include <fstream>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <vector>

static void table(std::ostream &out) {
#pragma hpdl independent
  for (int i = 0; i < 12; i++) out << std::setw(4) << i * i << ' ';
}

struct Counting : std::streambuf {
  long bytes = 0;
  int overflow(int c) override { return bytes++, c; }
};

static double weight(int i) {
  static const double factor = (std::cout << "first use\n", 2.0);
  return factor * i;
}

static long hits;
#pragma omp threadprivate(hits)

int main() {
  std::ostringstream text, other;
  std::ofstream file("table");
  Counting counter;
  std::ostream counted(&counter);
  for (std::ostream *out : std::vector<std::ostream *>{&text, &file, &counted, &std::cout}) table(*out);
  std::streambuf *console = std::cout.rdbuf(text.rdbuf());
  table(std::cout);
  std::cout.rdbuf(console);

  // CHECK: :[[@LINE+1]]:{{.*}} warning: this loop runs serially: it leaves a width set on a shared stream
#pragma hpdl independent
  for (int i = 0; i < 12; i++) std::cout << i << std::setw(i);
  std::ostream *both[] = {&text, &other};
  // CHECK: :[[@LINE+1]]:{{.*}} warning: this loop runs serially: it cannot tell which stream
#pragma hpdl independent
  for (int i = 0; i < 2; i++) *both[i] << i;
  // CHECK: :[[@LINE+1]]:{{.*}} warning: this loop runs serially: it connects a stream to a buffer
#pragma hpdl independent
  for (int i = 0; i < 12; i++) std::ostream(other.rdbuf()) << i;
  // CHECK: :[[@LINE+1]]:{{.*}} warning: every rank runs this 'single': it changes the format
#pragma hpdl single
  file << std::setprecision(15);
  double s = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} warning: this loop runs serially: the first call initialises 'factor'
#pragma hpdl independent
  for (int i = 0; i < 12; i++) s += weight(i);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: this loop runs serially: each thread has its own 'hits'
#pragma hpdl independent
#pragma omp parallel for num_threads(1)
  for (int i = 0; i < 12; i++) hits++;
  std::cout << text.str() << other.str() << counter.bytes << ' ' << s << ' ' << hits << '\n';
}
