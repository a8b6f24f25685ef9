// RUN: %compare %s --ranks 3
// FLAGS: -std=c++17 -pthread
// NOTE: starts a thread
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <iostream>
#include <list>
#include <map>
#include <memory>
#include <numeric>
#include <string>
#include <thread>
#include <vector>
using namespace std;

static long cs(const long *p, int n) {
  long s = 0;
  for (int i = 0; i < n; i++) s += (i + 1) * p[i];
  return s;
}

static void bump(long *p, int n, int k) {
#pragma hpdl independent
  for (int i = 0; i < n; i++) p[i] += i % 17 + k;
}

struct Holder {
  long a[500];
  long n;
  vector<long> v;

  Holder() : a{}, n(0), v(700) {
    bump(a, 500, 1);
    bump(v.data(), 700, 2);
    n = a[499] + v[699];
  }

  Holder(const Holder &o) : n(o.a[498]), v(o.v) { memcpy(a, o.a, sizeof a); }
};

struct Plain {
  long a[400];
};

static Plain make() {
  Plain p{};
#pragma hpdl independent
  for (int i = 0; i < 400; i++) p.a[i] = i * 3;
  return p;
}

static long byval(Plain p) {
  bump(p.a, 400, 1);
  return p.a[399];
}

static vector<long> mk(int n) {
  vector<long> v(n);
  bump(v.data(), n, 3);
  return v;
}

static int calls;

static bool go(long *p) {
  bump(p, 600, 1);
  return ++calls < 3;
}

static long rec(int d) {
  long a[300];
  for (int i = 0; i < 300; i++) a[i] = d;
  bump(a, 300, d);
  long r = d ? rec(d - 1) : 0;
  bump(a, 300, 1);
  return r + cs(a, 300);
}

template <class F> void twice(F f) {
  f();
  f();
}

static long dflt(long x = cs(mk(500).data(), 500)) { return x; }

int main() {
  Holder h;
  bump(h.a, 500, 4);
  Holder g = h;
  printf("%ld %ld %ld\n", h.n, g.n, cs(g.a, 500) + cs(g.v.data(), 700));
  Plain p = make();
  bump(p.a, 400, 2);
  Plain q = p;
  printf("%ld %ld\n", byval(p), cs(q.a, 400));
  printf("%ld\n", mk(900)[899] + mk(5000).back());
  vector<long> v(600);
  while (go(v.data()) && v[599] > 0) printf("%ld\n", v[300]);
  for (int k = 0; bump(v.data(), 600, k), v[598] < 200; k += v[500] % 3 + 1) printf("k%d\n", k);
  printf("%ld %ld\n", rec(3), dflt());
  twice([&] {
    bump(v.data(), 600, 1);
    printf("%ld\n", v[555]);
  });
  function<void()> fn = [&] { bump(v.data(), 600, 2); };
  fn();
  printf("%ld\n", v[590]);
  vector<vector<long>> many;
  for (int k = 0; k < 5; k++) {
    many.push_back(mk(400 + k));
    bump(many[0].data(), 400, k);
  }
  for (auto &m : many) {
    bump(m.data(), m.size(), 1);
    printf("%ld\n", m.back() + many[0][399]);
  }
  for (long x : vector<long>(v.begin() + 595, v.end())) {
    bump(v.data(), 600, 1);
    printf("%ld\n", x);
  }
  int c = 0;
  for (long x : v) {
    if (++c > 595) {
      bump(v.data(), 600, 1);
      printf("%ld\n", x);
    }
  }
  map<int, vector<long>> named;
  named[1] = mk(800);
  bump(named[1].data(), 800, 1);
  auto copy = named;
  printf("%ld\n", copy[1][799]);
  list<Plain> l(2);
  bump(l.back().a, 400, 5);
  list<Plain> l2 = l;
  printf("%ld\n", l2.back().a[399]);
  string s(2000, 'a');
#pragma hpdl independent
  for (size_t i = 0; i < s.size(); i++) s[i] += i % 26;
  cout << s.substr(1990) << ' ' << hash<string>()(s) % 1000 << ' ' << s.rfind('z') << '\n';
  auto sp = make_shared<vector<long>>(mk(700));
  bump(sp->data(), 700, 1);
  printf("%ld\n", accumulate(sp->rbegin(), sp->rend(), 0L));
  bump(v.data(), 600, 1);
  v.erase(v.begin());
  v.insert(v.begin() + 3, 5);
  v.shrink_to_fit();
  printf("%ld\n", cs(v.data(), 600));
  bump(v.data(), 600, 1);
  v.clear();
  v.resize(600);
  bump(v.data(), 300, 1);
  printf("%ld\n", cs(v.data(), 600));
  bump(v.data(), 600, 1);
  for (int k = 0; k < 100; k++) v.pop_back();
  for (int k = 0; k < 100; k++) v.push_back(k);
  bump(v.data(), 600, 1);
  printf("%ld\n", cs(v.data(), 600));
  v.reserve(5000);
  bump(v.data(), 600, 1);
  v.assign(4000, 7);
  bump(v.data(), 4000, 1);
  v.resize(10);
  v.resize(4000, 2);
  bump(v.data(), 100, 0);
  printf("%ld\n", cs(v.data(), 4000));
  switch (bump(v.data(), 4000, 1), v[3999] % 2) {
  case 0:
    puts("even");
    break;
  default:
    puts("odd");
  }
  long *w = (long *)alloca(4000);
  memset(w, 0, 4000);
  bump(w, 500, 1);
  printf("%ld\n", cs(w, 500));
  {
    long z[400] = {};
    bump(z, 400, 1);
  }
  {
    long z2[400];
    for (int i = 0; i < 400; i++) z2[i] = i;
    bump(z2, 100, 0);
    printf("%ld\n", cs(z2, 400));
  }
  v.resize(600);
  bump(v.data(), 600, 1);
  long r = 0;
  thread t([&] { r = cs(v.data(), 600); });
  t.join();
  printf("%ld\n", r);
}
