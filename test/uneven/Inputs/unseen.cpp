#include <vector>

void append(std::vector<int> &list, const double *values, int n) {
  for (int i = 0; i < n; i += 100) list.push_back(int(values[i]));
}
