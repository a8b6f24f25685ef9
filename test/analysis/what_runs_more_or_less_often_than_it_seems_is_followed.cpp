// Each loop has an effect, or a subscript, that a careless reading of its code would get wrong.
// RUN: %compare --ranks 3 %s
// FLAGS: -std=c++20
// EXPECT: serial
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <new>
#include <typeinfo>

constexpr int N = 301;
#define EACH _Pragma("hpdl independent") for (int i = 0; i < N; i++)
static long a[N], b[N];

static void show(const char *name) {
  long sum = 0;
  for (long cell : b) sum = (sum * 31 + cell) % 1000003;
  std::printf("%s %ld\n", name, sum);
  EACH a[i] = (i * 37 + sum) % 101, b[i] = 0;
}

struct Base {
  virtual ~Base() = default;
  virtual long larger(long x, long y) { return x > y ? x : y; }
};
struct Derived : Base {
  long larger(long x, long y) override { return x + y; }
};
static Base base;
extern "C" void absent() __attribute__((weak));

static void nullPointers() {
  EACH {
    const long *previous = nullptr;
    for (int j = 0; j < 3; j++) {
      if (!previous) b[i] = a[N - 1 - i];
      previous = &a[i];
    }
  }
  show("null in the first round");
  EACH if (!dynamic_cast<Derived *>(&base) && !absent) b[i] = a[N - 1 - i];
  show("null from a cast or the linker");
  EACH {
    long *target = nullptr;
    try {
      target = &b[i];
      if (a[i] >= 0) throw 1;
    } catch (int) { *target = 3; }
  }
  show("null before a try");
}

static union {
  long number;
  void *pointer;
} puns[N];
static const struct {
  mutable long cells[N];
} cache = {};
static const struct {
  int shift;
} partlyGiven[2] = {{200}};

static void bytes() {
  EACH {
    union {
      std::intptr_t numbers[2];
      long *pointers[2];
    } both;
    both.numbers[i & 1] = reinterpret_cast<std::intptr_t>(&b[i]);
    *both.pointers[i & 1] = 3;
  }
  show("an address as a number");
  EACH puns[i].number = cache.cells[i] = a[i];
  EACH b[i] = reinterpret_cast<long>(puns[N - 1 - i].pointer) + cache.cells[N - 1 - i];
  show("a number as an address, and a mutable member");
  EACH b[i] = a[partlyGiven[i % 2].shift + i / 4];
  show("a table with a gap");
  EACH b[i] = a[(i << 24 >> 24) + 128];
  show("a shift into the sign");
}

static int made;
struct Counted {
  Counted() { made += 20; }
  ~Counted() { made += 10; }
};
struct Pointing {
  long value = 0, *self = &value;
  Pointing() = default;
  Pointing(const Pointing &other) : value(other.value) {}
};
static Pointing makePointing() { return Pointing(); }
static Base &marking(int i) { return b[i] = 3, base; }

static void objects() {
  EACH {
    made = 0;
    { Counted three[3]; }
    delete[] new Counted[2 + i % 2]{};
    b[i] = a[(i + made) % N];
  }
  show("arrays of objects");
  EACH {
    Pointing object = makePointing();
    *object.self = N - 1 - i;
    b[i] = a[object.value];
  }
  show("an object that is made in place");
  EACH a[i] = typeid(marking(i)) == typeid(Base);
  show("typeid");
  EACH do a[i] = 1; while (b[i] = 5, false);
  show("a test that always fails");
  Derived derived;
  Base &chooser = derived;
  long most = 0;
  EACH most = chooser.larger(most, a[i]);
  long temporary = 0, *kept = &++ ++temporary;
  EACH temporary = i, b[i] = temporary;
  std::printf("%ld %ld\n", most, *kept);
}

struct Guard {
  bool isArmed;
  int at;
  ~Guard() {
    if (isArmed) b[at] = a[N - 1 - at];
  }
};
struct Refusing {
  Guard guard;
  explicit Refusing(int at) : guard{true, at} { throw 1; }
};
struct Target {
  long *cells;
};
static void descend(int depth, const Target &target, int i) {
  if (depth > 0) return descend(depth - 1, Target{depth == 1 ? b : nullptr}, i);
  target.cells[i] = 1;
}

static void detours(int none) {
  EACH try { Refusing never(i); } catch (int) {}
  show("a member of an object that was never finished");
  EACH descend(5, Target{}, i);
  show("a pointer that only deeper calls have");
  int shift, *alias = &shift;
  EACH {
    shift = 0;
    alias[none] = 100;
    b[i] = a[(i + shift) % N];
  }
  show("a temporary that is set through an alias");
}

int main(int count, char **) {
  show("start");
  nullPointers();
  bytes();
  objects();
  detours(count - 1);
}
