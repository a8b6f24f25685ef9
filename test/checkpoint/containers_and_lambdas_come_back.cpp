// The second run resumes from the save after 5 steps, since the mark of the finished run is removed.
// RUN: %in-empty-folder && %hpdlcxx %s -o program && ./program > expected
// RUN: export HPDL_CHECKPOINT=saves
// RUN: ./program | cmp - expected && rm saves/finished
// RUN: %mpirun -np 3 ./program 2> err | cmp - expected && grep "resuming after 5 steps" err
#include <algorithm>
#include <array>
#include <complex>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <memory>
#include <sstream>
#include <valarray>
#include <vector>
struct Grid {
  int n;
  std::vector<double> d;
  Grid(int n) : n(n), d(n * n) {}
  double &operator()(int i, int j) { return d[i * n + j]; }
};
struct Particle {
  double x, v;
};
namespace sim {
int counter;
std::vector<Particle> ps;
} // namespace sim
int main() {
  int n = 200;
  Grid u(n), v(n);
  std::array<double, 5> m{};
  std::valarray<double> w(1.0, 50), dw(0.5, 50);
  auto p = std::make_unique<double[]>(3000), q = std::make_unique<double[]>(3000);
  std::vector<Grid> levels{Grid(20), Grid(10)};
  std::vector<std::complex<double>> c(10, 1.0);
  std::vector<double> old;
  std::vector<bool> seen(100);
  std::ofstream snap;
  double total = 0;
  {
    std::ofstream o("in.txt");
    for (int i = 0; i < 20; i++) o << i * i << "\n";
  }
  std::ifstream in("in.txt");
  auto step = [&](int t) {
#pragma hpdl independent
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) v(i, j) = (u(i - 1, j) + u(i + 1, j)) / 2 + t + j;
    std::swap(u, v);
    total += u(5, 5);
  };
  for (int t = 0; t < 8; t++) {
    _Pragma("hpdl checkpoint every(5)") step(t);
    int x;
    in >> x;
    m[t % 5] += x;
    w += dw;
    seen[t * 3] = true;
    for (int i = 0; i < 3000; i++) q[i] = p[i] + i;
    p.swap(q);
    for (auto &g : levels) g(1, 1) += t;
    old = u.d;
    for (auto &z : c) z *= std::complex<double>(0, t + 1);
    sim::ps.push_back({double(t), 1});
    sim::counter += t;
    std::sort(sim::ps.begin(), sim::ps.end(), [](auto &a, auto &b) { return a.x > b.x; });
    std::ostringstream name;
    name << "snap" << t;
    snap.open(name.str());
    snap << total;
    snap.close();
    std::cerr << std::setw(3) << t << std::fixed << std::setprecision(2) << "";
  }
  std::cout << u(9, 9) << ' ' << v(150, 3) << ' ' << m[0] << m[1] << m[4] << ' ' << w[3] << ' ' << p[7] << ' '
            << q[7] << ' ' << levels[1](1, 1) << old[2005] << c[2] << sim::counter << sim::ps.size()
            << sim::ps[7].x << total << std::count(seen.begin(), seen.end(), true) << '\n';
}
