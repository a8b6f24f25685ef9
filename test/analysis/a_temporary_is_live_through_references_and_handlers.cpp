// Nothing that names these temporaries seems to read what the loops leave in them.
// RUN: %compare --ranks 3 %s
#include <cstdio>
#include <memory>

constexpr int N = 60;
static long squares[N];
#define SET(t) _Pragma("hpdl independent") for (int i = 0; i < N; i++) t = i, squares[i] = t * t

struct Refusing {
  Refusing() { throw 1; }
};

int main() {
  long assigned, stepped = 0, pointed = 0, caught = 0;
  const long &first = assigned = 1, *second = &++stepped;
  const long *third = std::addressof(static_cast<const long &>(pointed));
  SET(assigned);
  SET(stepped);
  SET(pointed);
  try {
    SET(caught);
    const Refusing refusing;
    caught = 0;
  } catch (int) {
  }
  std::printf("%ld %ld %ld %ld\n", first, *second, *third, caught);
}
