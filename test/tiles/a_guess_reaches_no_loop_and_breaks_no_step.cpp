// In a batch, reductions give guesses. They must not feed a loop, nor lead to a step that cannot be survived.
// RUN: env HPDL_TILES=4x3 %compare %s --ranks 1,3
#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <utility>

constexpr int rows = 61, columns = 43;
static double u[rows][columns], v[rows][columns], dt;
#define AROUND(x) (x[i - 1][j] + x[i + 1][j] + x[i][j - 1] + x[i][j + 1])

static void start() {
  dt = 0.2;
#pragma hpdl independent
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) u[i][j] = v[i][j] = (i * 131 + j * j) % 97;
}

static void show(long value) {
  double sum = 0;
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) sum += u[i][j] * ((i + j) % 17);
  std::printf("%ld %a\n", value, sum);
}

static void smooth() {
#pragma hpdl independent
  for (int i = 1; i < rows - 1; i++)
    for (int j = 1; j < columns - 1; j++) v[i][j] = 0.24 * AROUND(u);
}

static double scaleBack(double factor) {
  double top = 0;
#pragma hpdl independent
  for (int i = 1; i < rows - 1; i++)
    for (int j = 1; j < columns - 1; j++) {
      u[i][j] = factor * v[i][j];
      top = std::max(top, u[i][j]);
    }
  return top;
}

static void countDown() {
  long share = 0;
  for (int left = 9, more = 1; more;) {
    share += 1000 / left--;
    smooth();
    more = scaleBack(left > 0) > 0;
  }
  show(share);
}

static long divide(long all, long among) { return all / among; }

static void countDownIndirectly() {
  long share = 0;
  for (int n = 0, more = 1; more;) {
    share += divide(1000, 9 - n++);
    smooth();
    more = scaleBack(n < 9) > 0;
  }
  start();
  double factor = 0.9, *now = &factor, *next = now, *third = now;
  for (double top = 1; top > 0;) {
    const double by = *now;
    now = next, next = third, third = nullptr;
    smooth();
    top = scaleBack(now ? by : 0);
  }
  show(share);
}

static void guardByStep(const double *absent, int none) {
  double sum = 0;
  for (int t = 0, more = 1; more; t++) {
    if (t > 5) sum += *absent;
    smooth();
    more = scaleBack(t < 5) > 0;
  }
  start();
  for (int t = 0, more = 1; more; t++) {
    if (t > 5) sum += 100 / none;
    smooth();
    more = scaleBack(t < 5) > 0;
  }
  start();
  for (int t = 0, more = 1; more; t++) {
    sum += *(t < 6 ? &dt : nullptr);
    smooth();
    more = scaleBack(t < 5) > 0;
  }
  show(sum);
}

static void followList() {
  struct Stage {
    double factor;
    Stage *next;
  } *stage = nullptr;
  for (int k = 0; k < 11; k++) stage = new Stage{k ? 0.9 : 0, stage};
  for (double top = 1; top > 0; stage = stage->next) {
    smooth();
    top = scaleBack(stage->factor);
  }
  show(0);
}

struct Coefficient {
  double value;
  Coefficient() : value(dt) {}
};
static double scaled(double x, double by = dt) { return by * x; }

static void adapt() {
  for (int t = 0; t < 23; t++) {
#pragma hpdl independent
    for (int i = 1; i < rows - 1; i++)
      for (int j = 1; j < columns - 1; j++) v[i][j] = Coefficient().value * AROUND(u);
    dt = 0.25 - 1 / (9 + scaleBack(1));
  }
  for (int t = 0; t < 23; t++) {
#pragma hpdl independent
    for (int i = 1; i < rows - 1; i++)
      for (int j = 1; j < columns - 1; j++) v[i][j] = scaled(AROUND(u));
    dt = 0.25 - 1 / (9 + scaleBack(1));
  }
  double own = 0.2;
  const double &kept = std::max(own, own);
  for (int t = 0; t < 23; t++) {
#pragma hpdl independent
    for (int i = 1; i < rows - 1; i++)
      for (int j = 1; j < columns - 1; j++) v[i][j] = kept * AROUND(u);
    own = 0.25 - 1 / (9 + scaleBack(1));
  }
  show(0);
}

namespace {
struct Last {
  static inline double top = 0;
} last;
} // namespace

static void keepGuesses() {
  double factor = 1, ratio = 0;
  for (int t = 0; t < 23; t++) {
    smooth();
    const double old = std::exchange(factor, 1 - 1 / (9 + scaleBack(factor)));
    ratio += old;
  }
  for (int t = 0; t < 23; t++) {
    smooth();
    const double top = scaleBack(1);
    static const double first = top;
    ratio += top / first;
  }
  for (int t = 0; t < 23; t++) {
    smooth();
    Last::top = scaleBack(factor);
    factor = 1 - 1 / (9 + last.top);
  }
  show(1e6 * ratio);
}

// Tiles run later steps of early rows before earlier steps of late ones.
static void setErrno(int lastInPlainCode) {
  double plain = 0;
  errno = 0;
  for (int t = 0; t < 23; t++) {
    smooth();
#pragma hpdl independent
    for (int i = 1; i < rows - 1; i++)
      for (int j = 1; j < columns - 1; j++)
        u[i][j] = v[i][j] + (std::log(i == 40 && t == 20 ? 0 : i == 9 && t == 21 ? -1 : 2) > 0);
    plain += std::exp(t == lastInPlainCode ? 1e4 : 0);
  }
  show(errno + (plain > 99));
  errno = 0;
  for (int t = 0; t < 23; t++) {
    plain += std::exp(t == 9 ? 1e4 : 0);
    smooth();
#pragma hpdl independent
    for (int i = 1; i < rows - 1; i++)
      for (int j = 1; j < columns - 1; j++) u[i][j] = v[i][j] + errno;
  }
  show(plain > 99);
}

int main() {
  start(), countDown();
  start(), countDownIndirectly();
  start(), guardByStep(reinterpret_cast<double *>(std::getenv("ABSENT")), std::atoi("0"));
  start(), followList();
  start(), adapt();
  start(), keepGuesses();
  start(), setErrno(-1), setErrno(22);
}
