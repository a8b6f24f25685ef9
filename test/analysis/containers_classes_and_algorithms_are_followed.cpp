// RUN: %compare %s --ranks 2,3
// FLAGS: -std=c++20
#include <algorithm>
#include <array>
#include <complex>
#include <cstdio>
#include <iostream>
#include <map>
#include <memory>
#include <numeric>
#include <random>
#include <span>
#include <sstream>
#include <string>
#include <tuple>
#include <valarray>
#include <vector>

struct Vec {
  double x = 0, y = 0;
  Vec &operator+=(const Vec &o) { x += o.x, y += o.y; return *this; }
  friend Vec operator*(double s, Vec v) { return {s * v.x, s * v.y}; }
};
struct Particle {
  std::string name;
  Vec position, force;
  const Particle *partner = nullptr;
};
class Columns {
public:
  Columns(int rows, int columns) : rows_(rows), data_(new long[rows * columns]()) {}
  long &operator()(int r, int c) { return data_[c * rows_ + r]; }

private:
  int rows_;
  std::unique_ptr<long[]> data_;
};
struct Rows {
  Rows(int rows, int columns) : width(columns), data(new int[rows * columns]) {}
  ~Rows() { delete[] data; }
  int *operator[](int r) const { return data + r * width; }
  int width, *data;
};
namespace model {
std::vector<long> weights(64, 3);
static long weight(int i) { return weights[i % weights.size()]; }
} // namespace model

static long total(std::span<const long> values) {
  long sum = 0;
#pragma hpdl independent
  for (auto it = values.rbegin(); it != values.rend(); ++it) sum += *it * (it - values.rbegin() + 1);
  return sum;
}
static std::tuple<int, int> split(int i) { return {i / 7, i % 7}; }

int main() {
  const int n = 403;
  Columns grid(n, 50);
  Rows rows(n, 40);
  std::vector<long> out(n), other(n, 1);
#pragma hpdl decompose grid(*, block), rows(block, *), out(block)
#pragma hpdl independent
  for (int c = 0; c < 50; c++)
    for (int r = 0; r < n; r++) grid(r, c) = r * c % 31;
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    std::iota(rows[i], rows[i] + 40, i);
    std::transform(rows[i], rows[i] + 40, rows[i], [&](int v) { return v * v % 23 + int(grid(i, 3)); });
    std::sort(rows[i], rows[i] + 40, [](int a, int b) { return a > b; });
  }
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    std::vector<int> copy(rows[i], rows[i] + 40);
    copy.push_back(i);
    std::nth_element(copy.begin(), copy.begin() + 5, copy.end());
    const auto [high, low] = split(i);
    out[i] = copy[5] + std::accumulate(copy.begin(), copy.end(), 0L) + high * low + model::weight(i);
  }
  std::printf("%ld\n", total(out));

  std::swap(out, other);
  const std::map<int, long> table{{0, 5}, {1, 7}, {2, 11}};
  std::valarray<double> wave(n);
  std::array<std::array<int, 3>, n> triples{};
#pragma hpdl independent
  for (std::size_t i = 0; i < out.size(); i++) {
    std::mt19937 engine(i);
    std::uniform_int_distribution<int> die(1, 6);
    std::ostringstream text;
    text << std::hex << i;
    std::string label = "cell " + std::to_string(i) + text.str();
    std::map<int, int> seen;
    for (int k : {1, 2, 2}) seen[k]++;
    out[i] += other[std::min(i + 1, other.size() - 1)] + table.find(i % 3)->second + die(engine) + label.size() + seen.size();
    wave[i] = std::clamp(double(i), 3.0, 300.0);
    triples[i].fill(int(i));
  }
  std::printf("%ld %g %d\n", total(out), wave.sum(), triples[n - 2][1]);

  std::vector<Particle> particles(n);
  for (int i = 0; i < n; i++) particles[i] = {"p" + std::to_string(i), {1.0 * i, 2.0 * (i % 9)}, {}, &particles[n - 1 - i]};
#pragma hpdl independent
  for (Particle &p : particles) p.position += 0.5 * Vec{2, double(p.name.size())};
  Vec centre;
  std::complex<double> phase;
  long most = 0;
  auto note = [&](long value) { most = std::max(most, value); };
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    for (int j = i + 1; j < std::min(n, i + 4); j++) {
      particles[i].force += particles[j].position;
      particles[j].force += -1 * particles[i].partner->position;
    }
    centre += particles[i].position;
    phase += std::complex<double>(i, 1);
    note(out[i]);
  }
  for (const Particle &p : particles)
    if (p.partner->name.back() == '0') std::cout << p.name << ' ' << p.force.x << ' ' << p.partner->force.y << '\n';
  std::cout << centre.x << ' ' << centre.y << ' ' << phase << ' ' << most << '\n';
}
