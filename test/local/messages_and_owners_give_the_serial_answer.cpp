// RUN: echo '//' 'FLAGS: -std=c++11 -Wall -Wextra -Wno-unknown-pragmas -Werror -I "%prefix/include"' | cat - %s > %t.cpp
// RUN: %compare --ranks 1,2,3,7 %t.cpp
#include <hpdl/hpdl.hpp>

#include <cassert>
#include <cstdio>
#include <numeric>

struct Point {
  int x;
  double y;
};

static void passAround() {
  const int me = hpdl::rank(), ranks = hpdl::size(), next = (me + 1) % ranks, last = (me + ranks - 1) % ranks;
  hpdl::send(std::vector<double>(100000 + me, me), next, 4);
  hpdl::send(std::string(), next, 5);
  hpdl::send("text", next, 5);
  hpdl::send(Point{me, 0.5}, next, 6);
  Point point = {};
  assert(hpdl::receive(point, last, 6).count == 1 && point.x == last && point.y == 0.5);
  std::vector<double> many;
  const hpdl::Status status = hpdl::receive(many);
  assert(status.from == last && status.tag == 4 && status.count == 100000U + last && many.back() == last);
  std::string text = "old";
  hpdl::receive(text, hpdl::anyRank, 5);
  assert(text.empty());
  hpdl::receive(text);
  assert(text == "text");
}

static void actTogether() {
  const int me = hpdl::rank(), ranks = hpdl::size(), root = ranks - 1;
  std::string name = me == root ? "root" : "";
  hpdl::broadcast(name, root);
  assert(name == "root");
  std::vector<std::vector<int>> parts;
  for (int r = 0; r < ranks; r++) parts.emplace_back(r, me);
  assert(hpdl::scatter(parts, root) == std::vector<int>(me, root));
  assert(hpdl::alltoall(parts).back() == std::vector<int>(me, root));
  const std::vector<std::string> names = hpdl::gather(std::to_string(me), root);
  assert(me == root ? names.back() == std::to_string(root) : names.empty());
  assert(hpdl::allgather(me * 2L).back() == root * 2L);
  assert(hpdl::reduce(me + 1, hpdl::Max(), root) == me + 1);
  assert(hpdl::allreduce(2.0, hpdl::Product()) == 1 << ranks);
  assert(hpdl::allreduce(std::vector<int>{me, -me}, hpdl::Min()) == (std::vector<int>{0, -root}));
  assert(hpdl::allreduce(std::to_string(me), hpdl::Sum()) == std::string("0123456", ranks));
  const double before = hpdl::time();
  hpdl::barrier();
  assert(hpdl::time() >= before);
}

static long sumBelow(long n) {
  long sum = 0;
#pragma hpdl local
  {
    for (long i : hpdl::split(n)) sum += i;
    sum = hpdl::allreduce(sum, hpdl::Sum());
  }
  return sum;
}

int main() {
  const int n = 1001;
  std::vector<double> blocks(n), cycles(n), inferred(n), plain(n);
  static int grid[37][20];
  short tiny[5] = {};
#pragma hpdl decompose blocks(block), cycles(cyclic(3)), grid(*, block), tiny(block)
  for (int round = 0; round < 3; round++) {
    // This leaves copies of the halo, which `local` makes out of date.
#pragma hpdl independent
    for (int i = 1; i < n - 1; i++) inferred[i] += blocks[i - 1] + blocks[i + 1] + cycles[i] + sumBelow(i % 4);
#pragma hpdl local
    {
      for (hpdl::Range range : hpdl::owned(blocks))
        for (long i : range) blocks[i] += i + inferred[n - 1 - i] / 8;
      for (hpdl::Range range : hpdl::owned(cycles))
        for (long i : range) cycles[i] += i % 7;
      for (hpdl::Range range : hpdl::owned(plain))
        for (long i : range) plain[i] -= i;
      for (hpdl::Range range : hpdl::owned(&grid[0][0], 37 * 20))
        for (long i : range) grid[i / 20][i % 20] += i;
      for (hpdl::Range range : hpdl::owned(tiny))
        for (long i : range) tiny[i] += i;
      passAround();
      actTogether();
      for (long i : hpdl::split(9)) std::printf("line %ld\n", i);
    }
  }
#pragma hpdl local
  {
    // It is longer than one letter of the runtime.
    const std::size_t length = (1 << 26) + 3;
    if (hpdl::rank() == hpdl::size() - 1) hpdl::send(std::string(length - 1, 'a') + 'z', 0);
    std::string text;
    if (hpdl::rank() == 0) assert(hpdl::receive(text).count == length && text.find('z') == length - 1);
  }
  double sum = 0;
#pragma hpdl independent
  for (int i = 0; i < n; i++) sum += blocks[i] + cycles[i] + plain[i] + grid[i % 37][i % 20] + tiny[i % 5];
  std::printf("%.4f %.4f %ld\n", sum, std::accumulate(inferred.begin(), inferred.end(), 0.0), sumBelow(n));
}
