// RUN: %compare %s --ranks 2,3
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <utility>

struct Pair {
  double re, im;
};
#define ADD(a, b) (Pair){(a).re + (b).re, (a).im + (b).im}

struct Vec {
  double v[3];
  double &operator[](int k) { return v[k]; }
  double operator[](int k) const { return v[k]; }
};
static Vec operator+(const Vec &a, const Vec &b) {
  Vec sum;
  for (int k = 0; k < 3; k++) sum[k] = a[k] + b[k];
  return sum;
}

class Point {
public:
  Point(float x, float y) : x(x), y(y) {}
  Point &operator-=(const Point &other) {
    x -= other.x, y -= other.y;
    return *this;
  }
  friend Point operator-(Point a, const Point &b) { return a -= b; }
  Point operator*(float scale) const { return Point(x * scale, y * scale); }
  float x, y;
};

struct Tally {
  long count;
  double least, most;
  unsigned seen;
  int label;
};
static Tally merged(Tally a, const Tally &b) {
  return {a.count + b.count, std::min(a.least, b.least), b.most > a.most ? b.most : a.most, a.seen | b.seen, a.label};
}
static void add(double *sum, const double *a, const double *b) {
  for (int k = 0; k < 3; k++) sum[k] = a[k] + b[k];
}
static double add(double a, double b) { return a + b; }
static std::array<int, 2> both(std::array<int, 2> a, int k) {
  a[0] += k, a[1] ^= k;
  return a;
}

const int n = 500;
static Pair wave[n];
static Vec force[n + 1], bins[7];

int main() {
#pragma hpdl independent
  for (int i = 0; i < n; i++) wave[i] = {double(i % 7), double(i * 31 % 101)};
  Pair total = {1, 2};
  Vec momentum = {};
  Point centre(3, 4);
  Tally tally = {0, 1e9, -1e9, 0, 42};
  std::array<int, 2> mixed = {1, 1};
  std::pair<double, long> moments(0.5, 1);
  double plain = 0, triple[3] = {1, 2, 3};
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    const Vec push = {{wave[i].re, 1, wave[i].im}};
    total = ADD(total, wave[i]);
    if (i % 3) momentum = push + momentum + push;
    centre = centre - Point(wave[i].re, 1) * 2;
    tally = merged(tally, {1, wave[i].im, wave[i].im, 1U << i % 9, i});
    mixed = both(mixed, i);
    moments = std::make_pair(moments.first + wave[i].re, moments.second + i);
    add(triple, triple, push.v);
    plain = add(wave[i].im, plain);
    force[i] = force[i] + push;
    force[i + 1] = force[i + 1] + push;
    bins[int(wave[i].re)] = bins[int(wave[i].re)] + push;
  }
  std::printf("%g %g %g %g %g %g\n", total.re, total.im, momentum[0], momentum[2], centre.x, centre.y);
  std::printf("%ld %g %g %u %d\n", tally.count, tally.least, tally.most, tally.seen, tally.label);
  std::printf("%d %d %g %ld %g %g\n", mixed[0], mixed[1], moments.first, moments.second, plain, bins[3][2]);
  std::printf("%g %g\n", triple[0], triple[2]);
  for (int i = 0; i <= n; i++) std::printf("%g\n", force[i][2]);

  unsigned __int128 sum = 7, product = 1, hashes[4] = {};
  __int128 least = 0;
  __float128 energy = 0.25;
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    const unsigned __int128 wide = static_cast<unsigned __int128>(0xfedcba9876543211) * (i + 1);
    const __int128 candidate = -static_cast<__int128>(wide) * (i % 5);
    sum += wide, product *= wide | 1, hashes[i % 4] += wide * wide;
    if (candidate < least) least = candidate;
    energy += wave[i].im;
  }
  for (const unsigned __int128 wide : {sum, product, hashes[1], static_cast<unsigned __int128>(least)})
    std::printf("%016lx%016lx\n", static_cast<unsigned long>(wide >> 64), static_cast<unsigned long>(wide));
  std::printf("%g\n", static_cast<double>(energy));
}
