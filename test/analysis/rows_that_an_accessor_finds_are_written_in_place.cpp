// The address of a row is too large an expression to follow, but the array that it lies in is known.
// RUN: %compare %s --ranks 3
#include <algorithm>
#include <cstdio>
#include <vector>

struct Table {
  std::vector<int> keys, starts;
  std::vector<double> values;
  void find(int key, int &count, double *&first) {
    if (key >= int(keys.size()) || keys[key] != key) {
      const auto found = std::lower_bound(keys.begin(), keys.end(), key);
      if (found == keys.end() || *found != key) return;
      key = found - keys.begin();
    }
    count = starts[key + 1] - starts[key];
    first = &values[starts[key]];
  }
};

int main() {
  const int n = 200;
  Table table;
  for (int key = 0; key < n; key += 1 + key / 90) {
    table.keys.push_back(key);
    table.starts.push_back(table.values.size());
    for (int k = 0; k < 2 + key % 3; k++) table.values.push_back(2 + k + key % 5);
  }
  table.starts.push_back(table.values.size());
#pragma hpdl independent
  for (int key = 0; key < n; key++) {
    int count = 0;
    double *first = nullptr;
    table.find(key, count, first);
    for (int k = 1; k < count; k++) first[k] /= first[0];
  }
  for (const double value : table.values) std::printf("%.17g\n", value);
}
