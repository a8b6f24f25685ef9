// The targets are local arrays that no loop has spread, so only the analysis can notice a write to them.
// RUN: %compare --ranks 3 %s
// EXPECT: serial
#include <cstdint>
#include <cstdio>
#include <numeric>

constexpr int N = 60;
#define EACH _Pragma("hpdl independent") for (int i = 0; i < N; i++)

static void show(const char *name, long *cells) {
  long sum = 0;
  for (int i = 0; i < N; i++) sum = (sum * 31 + cells[i]) % 1000003, cells[i] = 0;
  std::printf("%s %ld\n", name, sum);
}

struct Where {
  long *cells;
};

struct Counted {
  static inline long copies[N];
  int at;
  explicit Counted(int at) : at(at) {}
  Counted(const Counted &other) : at(other.at) { copies[at]++; }
};

struct Ticket {
  long uses;
  operator long() { return ++uses; }
};

struct First {
  virtual ~First() = default;
  long padding = 0;
};
struct Second {
  virtual void set(int i) = 0;
};
struct Both : First, Second {};
struct Last final : Both {
  long *cells, *others;
  void set(int i) override { cells[i] = i; }
};

int main() {
  long cells[N] = {}, others[N] = {};
  EACH try { throw &cells[i]; } catch (long *cell) { *cell = i; }
  show("pointer", cells);
  EACH try { throw Where{cells}; } catch (const Where &where) { where.cells[i] = i; }
  show("member", cells);
  EACH try { throw Counted(i); } catch (Counted) {}
  show("copy", Counted::copies);

  EACH {
    long *from = cells + i, *to = nullptr;
    for (unsigned k = 0; k < sizeof from; k++) ((char *)&to)[k] = ((char *)&from)[k];
    *to = i;
  }
  show("bytes", cells);
  EACH {
    union { long *pointer; std::uintptr_t number; } from, to;
    from.pointer = cells + i;
    to.number = from.number;
    *to.pointer = i;
  }
  show("union", cells);

  EACH {
    union { std::uintptr_t number; long *pointer; } address;
    address.number = std::uintptr_t(cells + i);
    *address.pointer = i;
  }
  show("number", cells);
  long *table[N];
  for (int i = 0; i < N; i++) table[i] = cells + i;
  EACH {
    long *to = nullptr;
    for (unsigned k = 0; k < sizeof to; k++) ((char *)&to)[k] = ((char *)&table[i])[k];
    *to = i;
  }
  show("entry", cells);

  Ticket tickets[N] = {};
  EACH (void)std::accumulate(tickets + i, tickets + i + 1, 0L);
  for (int i = 0; i < N; i++) cells[i] = tickets[i].uses;
  show("conversion", cells);

  Last last;
  last.cells = cells, last.others = others;
  EACH static_cast<Second &>(last).set(i);
  show("base", cells);

  auto sweep = [&cells, kept = 0L](bool isFirst) mutable {
    EACH {
      if (isFirst) kept = i;
      cells[i] += kept;
    }
  };
  sweep(true);
  sweep(false);
  show("capture", cells);

  static long grid[N][N];
  EACH for (int j = 0; j < N; j++) grid[i][j] = i + j;
  EACH cells[i] = (*grid)[grid[i][1] * 59 % (N * N)];
  show("flat", cells);
}
