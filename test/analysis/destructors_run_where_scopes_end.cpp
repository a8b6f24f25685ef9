// RUN: %compare %s --ranks 3
// FLAGS: -std=c++17
#include <cstdio>

enum { N = 3001 };
static long a[N], b[N];

static void refill() {
  long sum = 0;
  for (long x : b) sum = sum * 31 % 1000003 + x;
  std::printf("%ld\n", sum);
#pragma hpdl independent
  for (int i = 0; i < N; i++) a[i] = (i * 7 + sum) % 1009, b[i] = 0;
}

struct Copies {
  int to, from;
  ~Copies() { b[to] += a[from]; }
  explicit operator bool() const { return to % 2; }
  Copies &mirrored() { return from = N - 1 - from, *this; }
};
struct Mirrors {
  int &k;
  ~Mirrors() { k = N - 1 - k; }
};
struct Reads {
  long *to;
  const long *from;
  ~Reads() {
    if (from) *to += *from;
  }
};

static void mirror(int &k) {
  Mirrors atExit{k};
  if (k % 2) return;
}
struct Advances {
  int *k;
  ~Advances() { *k += 900; }
};
static void byValue(Copies c) { c.mirrored(); }

int main() {
  refill();
#pragma hpdl independent
  for (int i = 0; i < N; i++)
    if (Copies c{i, N - 1 - i}) continue;
  refill();
#pragma hpdl independent
  for (int i = 0; i < N; i++) {
    int k = i;
    mirror(k);
    b[i] = a[k];
  }
  refill();
#pragma hpdl independent
  for (int i = 0; i < N; i++) Copies{i, i}.mirrored();
  refill();
#pragma hpdl independent
  for (int i = 0; i < N; i++) byValue({i, i});
  refill();
#pragma hpdl independent
  for (int i = 0; i < N; i++) {
    Copies &&kept = Copies{i, i};
    kept.mirrored();
  }
  refill();
#pragma hpdl independent
  for (int i = 0; i < N; i++)
    for (int k = 0; k < 3; k++) {
      Reads later{&b[i], nullptr};
      later.from = &a[N - 1 - i];
      if (i % 3 == k) break;
      later.from = nullptr;
    }
  refill();
#pragma hpdl independent
  for (int i = 0; i < N; i++) {
    int k = i % 200;
    { Advances each[3] = {{&k}, {&k}, {&k}}; }
    b[i] = a[k];
  }
  refill();
}
