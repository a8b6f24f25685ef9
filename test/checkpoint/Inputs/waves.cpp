// The state of a C++ program: members, containers that are swapped or grow, a generator and streams. Its time
// loop runs twice. The arguments are the size and the number of steps.
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <memory>
#include <random>
#include <string>
#include <unistd.h>
#include <vector>

template <class Real> class Waves {
public:
  explicit Waves(int n) : n(n), u(n * n), v(n * n), rows(n, std::vector<Real>(n)), peak(new Real[n]()) {}

  void run(int steps, std::ofstream &out) {
    int left = steps;
    while (left-- > 0) {
#pragma hpdl checkpoint every(steps / 10)
      u[random() % u.size()] += noise(random);
#pragma hpdl independent
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
          v[i * n + j] = (u[(i + 1) % n * n + j] + u[i * n + (j + 1) % n]) / 2;
          rows[i][j] += v[i * n + j];
          peak[i] = std::max(peak[i], v[i * n + j]);
        }
      std::swap(u, v);
      history.push_back(rows[left % n][1] + peak[left % n]);
      if (left % 4 == 0) groups.emplace_back();
      if (!groups.empty()) groups.back().push_back(left);
      trail += char('a' + random() % 26);
      out << history.back() << ' ' << out.tellp() << '\n';
      if (left == steps - 2) out << std::scientific << std::setprecision(12);
      std::cout << "left " << left << '\n';
      usleep(2000);
    }
  }

  void write(std::ofstream &out) const {
    out.write(reinterpret_cast<const char *>(u.data()), u.size() * sizeof(Real));
    for (const auto &row : rows) out.write(reinterpret_cast<const char *>(row.data()), n * sizeof(Real));
    for (const Real value : history) out << value << ' ';
    for (const auto &group : groups) out << group.size() << ':' << group.back() << ' ';
    out << trail << '\n';
  }

private:
  int n;
  std::vector<Real> u, v, history;
  std::vector<std::vector<Real>> rows;
  std::unique_ptr<Real[]> peak;
  std::vector<std::vector<int>> groups;
  std::string trail;
  std::mt19937 random{5};
  std::normal_distribution<Real> noise;
};

int main(int argc, char **argv) {
  const int n = std::atoi(argv[1]), steps = std::atoi(argv[argc - 1]);
  std::cout << "size " << n << '\n';
  std::ofstream out("waves.txt");
  Waves<double> waves(n);
  waves.run(steps, out);
  waves.write(out);
  Waves<float> coarse(n / 2);
  coarse.run(steps / 2, out);
  coarse.write(out);
}
