// Each loop reads `a` 150 elements further on than it seems to.
// RUN: %compare --ranks 3 %s
// RUN: %hpdlc++ -O2 -w -fno-strict-aliasing -DLAX %s -o %t && c++ -w -fno-strict-aliasing -DLAX %s -o %t.serial
// RUN: %t.serial > %t.expected && %mpirun -np 3 %t | diff - %t.expected
// EXPECT: serial
#include "Inputs/short_loops.h"

#include <memory>
#include <numeric>
#include <vector>

#ifdef LAX
typedef float AnyFloat;
#else
typedef float __attribute__((may_alias)) AnyFloat;
#endif
typedef int Vector __attribute__((vector_size(16)));
union Word {
  int whole;
  short halves[2];
  float real;
};
constexpr float bitsOf150 = 150 * 0x1p-149f;

// No rank may get by with a copy from the loop before.
static void next(const char *name) {
  static int round;
  show(name);
  round++;
  EACH a[i] = i * 37 % 101 + round;
}

static void check(long value) {
  if (value > 50) throw 1;
}

struct Box {
  int shift;
};
static int refill(Box &box) { return (box = Box{150}).shift; }
static int set(int *place) { return *place = 150; }
static int redirect(const long *&row) { return row = a + 150, 0; }
static int setDeep(int &place, int depth) { return depth ? setDeep(place, depth - 1) : place = 150; }
template <class T> static T firstOf(T first, int) { return first; }

static int left;
struct Doubles {
  ~Doubles() { left *= 2; }
};
struct Adds {
  ~Adds() { left += 75; }
};
struct Members {
  Doubles first;
  Adds second;
};
struct Bases : Doubles, Adds {};

struct First {
  int value;
  First(int value, int) : value(value) {}
};
struct Large {
  int shift;
  long rest[4];
};
static Large changedOnTheWayOut() {
  Large result{};
  struct Guard {
    int &shift;
    ~Guard() { shift = 150; }
  } guard{result.shift};
  return result;
}

// GCC takes arguments from the right, and every compiler destroys in reverse.
static void orders() {
  EACH {
    Box box{0};
    b[i] = a[(i + firstOf(box.shift, refill(box))) % N];
  }
  next("struct");
  int shift, *place = &shift;
  EACH shift = 0, b[i] = a[(i + firstOf(shift, set(place))) % N];
  next("argument");
  EACH {
    int own = 0;
    const First first(own, set(&own));
    b[i] = a[(i + first.value) % N];
  }
  next("constructor");
  EACH {
    int own = 0;
    b[i] = a[(i + firstOf(own, setDeep(own, 4))) % N];
  }
  next("recursion");
  EACH b[i] = a[(i + changedOnTheWayOut().shift) % N];
  next("result");
  EACH {
    shift = 0;
    try {
      set(place), check(a[i]);
    } catch (int) {
      b[i] = a[(i + shift) % N];
    }
  }
  next("thrown");
  EACH {
    const long *row = b;
    b[i] = firstOf(row, redirect(row))[i % 150];
  }
  next("pointer");
  EACH {
    left = 0;
    { Members members; }
    b[i] = a[(i + left) % N];
  }
  next("members");
  EACH {
    left = 0;
    { Bases bases; }
    b[i] = a[(i + left) % N];
  }
  next("bases");
  EACH {
    left = 0;
    try {
      Doubles first;
      Adds second;
      throw 1;
    } catch (int) {
    }
    b[i] = a[(i + left) % N];
  }
  next("unwinding");
  EACH {
    int by = 0, ones[] = {1, 1};
    const auto add = [&](long sum, int) { return sum + a[(i + by) % N]; };
    b[i] = std::inner_product(ones, ones + 2, ones, 0L, add, [&](int, int) { return by = 150; });
  }
  next("callbacks");
  EACH {
    int by;
    {
      const std::shared_ptr<void> guard(nullptr, [&](void *) { by = 150; });
      by = 0;
    }
    b[i] = a[(i + by) % N];
  }
  next("deleter");
  EACH {
    std::shared_ptr<void> one(new Adds);
    left = 75, one = nullptr;
    b[i] = a[(i + left) % N];
  }
  next("hidden type");
  EACH {
    std::vector<Adds> one(2), none;
    left = 0, one = std::move(none);
    b[i] = a[(i + left) % N];
  }
  next("replaced");
}

int main() {
  next("start");
  orders();
  alignas(Vector) int shifts[4];
  AnyFloat *real = reinterpret_cast<AnyFloat *>(shifts);
  EACH shifts[0] = 0, *real = bitsOf150, b[i] = a[(i + shifts[0]) % N];
  next("float");
  Vector *vector = reinterpret_cast<Vector *>(shifts);
  EACH shifts[1] = 0, *vector = Vector{0, 150}, b[i] = a[(i + shifts[1]) % N];
  next("vector");

  Word word, other, *alias = &word;
  EACH word.whole = 0, alias->halves[0] = 150, b[i] = a[(i + word.whole) % N];
  next("half");
  EACH {
    word.whole = other.whole = 0;
    (i % 2 ? word.real : other.real) = bitsOf150;
    b[i] = a[(i + word.whole + other.whole) % N];
  }
  next("either");
  EACH {
    struct Row {
      const long *cells;
    } one{}, another{};
    (a[i] >= 0 ? one : another) = Row{a};
    b[i] = one.cells[(i + 150) % N];
  }
  next("struct of either");
  EACH {
    const long *own = new long, *row = own, **slot = new const long *(own);
    for (double round = 0; round < 2; round++) row = *slot, *slot = a;
    b[i] = row[(i + 150) % N];
    delete own, delete slot;
  }
  next("second round");

  // Setting the base leaves the member that lies in its padding.
  struct Base {
    long wide = 0;
    char narrow = 0;
  };
  static struct : Base {
    unsigned char last;
  } records[N];
  EACH records[i].last = a[i];
  UP_TO(N) static_cast<Base &>(records[j]) = Base();
  EACH b[i] = records[(i + 150) % N].last;
  next("padding");

  EACH {
    int shift = 0;
    try {
      if (i > 290) continue;
      check(a[i]);
    } catch (...) {
      shift = 150;
    }
    b[i] = a[(i + shift) % N];
  }
  next("handler");

  // The first read of `*place` is of what the iteration has set, so this is no error.
  int shift, *place = &shift;
  EACH {
    shift = 0;
    const int before = *place;
    *place = before + 150;
    b[i] = a[(i + shift) % N];
  }
  next("alias");
}
