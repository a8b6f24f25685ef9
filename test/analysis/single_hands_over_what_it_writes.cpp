// RUN: %compare %s --ranks 2,3
// STDIN: echo 5 label 3 1 4 1 5 9
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

struct Settings {
  int count = 0;
  std::string label;
  std::vector<long> values;
  void read() {
#pragma hpdl single
    {
      std::cin >> count >> label;
      values.resize(count);
      for (long &value : values) std::cin >> value;
    }
  }
};
static std::vector<long> squares(int n) {
  std::vector<long> made;
  for (int i = 0; i < n; i++) made.push_back(i * i);
  return made;
}
static void extend(std::vector<long> &values) { values.insert(values.end(), 3, 8); }

int main() {
  Settings settings;
  settings.read();
  std::vector<long> big(9000, 1);
  FILE *log = nullptr;
  std::ofstream table;
  long sum = 0;
#pragma hpdl independent
  for (long &value : big) value += settings.values[4];
#pragma hpdl single
  {
    log = std::fopen("log.txt", "w");
    table.open("table.txt");
    big = squares(big[8999] * 100);
    extend(big);
  }
  for (int step = 0; step < 3; step++) {
#pragma hpdl independent
    for (std::size_t i = 0; i < big.size(); i++) sum += ++big[i] + settings.label[i % 5];
#pragma hpdl single
    {
      std::fprintf(log, "%ld %ld\n", sum, big[590]);
      table << big.back() << '\n';
      big[step * 200] = std::rand() % 10;
    }
  }
#pragma hpdl single
  std::fclose(log);
  int next = 0;
  std::cin >> next;
  std::printf("%ld %d %d\n", sum, next, std::rand());
}
