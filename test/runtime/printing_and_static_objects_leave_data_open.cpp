// RUN: %compare %s --ranks 3
// RUN: %hpdlcxx %s -o %t && env HPDL_PROFILE=%t.json %mpirun -np 2 %t > /dev/null
// RUN: %report --all %t.json | FileCheck %s
#include <fstream>
#include <iostream>
#include <vector>

std::ostream out(nullptr);
static long a[20000];

// It looks at data that no statement names.
struct Spy : std::filebuf {
  long seen = 0;
  int overflow(int c) override { return seen += a[19000] + a[100], c; }
} spy;

struct View {
  const long *data;
  long first;
  explicit View(const long *data) : data(data), first(data[15000]) {}
};

static long lookOnce() {
  static View view(a);
  return view.first + view.data[18000];
}

static long pickOnce(int t) {
  static int k = t + 14000;
  return a[k];
}

static void step(int t) {
#pragma hpdl independent
  for (int i = 0; i < 20000; i++) a[i] += i + t;
}

int main() {
  out.rdbuf(std::cout.rdbuf());
  for (int t = 0; t < 4; t++) {
    step(t);
    // CHECK-NOT: cpp:[[@LINE+1]] close
    static std::vector<long> work(t + 5, a[17000]);
    step(t);
    // CHECK-NOT: cpp:[[@LINE+1]] close
    out << "step " << t << ' ' << a[16000] << std::endl;
    step(t);
    const long looked = lookOnce();
    std::cout << work[4] << ' ' << looked << '\n';
    step(t);
    long picked = pickOnce(t);
    step(t);
    if (t > 0) {
      static int k = t + 13000;
      static const long *p = a + 12000 + t;
      picked += a[k] + *p;
    }
    std::cout << picked << '\n';
  }
  out.rdbuf(&spy);
  step(0);
  // CHECK: cpp:{{[0-9]+}} fault
  out << 'x';
  std::cout << spy.seen << '\n';
}
