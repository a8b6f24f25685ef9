// RUN: %compare %s --ranks 2,3
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>
#include <numeric>
#include <queue>
#include <set>
#include <vector>

static const int n = 3001;
static std::vector<long> key(n);

static void stir(int round) {
#pragma hpdl independent
  for (int i = 0; i < n; i++) key[i] = (key[i] + i * 7919L + round) % 10007;
}

struct Ticket {
  int at;
  bool operator<(const Ticket &other) const { return key[at] != key[other.at] ? key[at] < key[other.at] : at < other.at; }
};
static long operator+(long sum, const Ticket &ticket) { return sum + key[ticket.at]; }
struct Watcher {
  virtual ~Watcher() = default;
};
struct Printer : Watcher {
  ~Printer() override { std::printf("last key %ld\n", key[n - 1]); }
};
struct Glance {
  ~Glance() { std::printf("glance %ld\n", key[n - 2]); }
};
static void stirWith(const Glance &) { stir(7); }

static long scaled(int i) {
  static const double scale = std::sqrt(std::exp(2.0));
  return long(scale * i);
}

int main() {
  std::vector<Ticket> tickets;
  for (int i = 0; i < n; i += 100) tickets.push_back({i});
  stir(1);
  std::sort(tickets.begin(), tickets.end());
  stir(2);
  long sum = std::accumulate(tickets.begin(), tickets.end(), 0L);
  stir(3);
  std::set<Ticket> sorted(tickets.begin(), tickets.end());
  auto later = [&](int a, int b) { return key[a] < key[b]; };
  std::priority_queue<int, std::vector<int>, decltype(later)> queue(later);
  stir(4);
  for (int i = 5; i < n; i += 77) queue.push(i);
  std::printf("%d %ld %d %d\n", tickets[3].at, sum, sorted.begin()->at, queue.top());

  Watcher *watcher = new Printer;
  stir(5);
  delete watcher;
  {
    std::unique_ptr<Watcher> owner(new Printer);
    stir(6);
  }
  stirWith(Glance());

  std::vector<long> out(n);
  stir(8);
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    static const int offset = n / 2;
    Ticket three[] = {{i}, {(i + offset) % n}, {n - 1 - i}};
    out[i] = std::max_element(three, three + 3)->at + scaled(i);
  }
  std::printf("%ld\n", std::inner_product(out.begin(), out.end(), key.begin(), 0L));
}
