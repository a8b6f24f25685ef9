// RUN: %compare --ranks 1,2,3,7 %s
#include <algorithm>
#include <cstdio>
#include <string>
#include <unistd.h>
#include <vector>

struct Point {
  short x;
  double y;
};
struct Record {
  int id = 0;
  std::string label;
  std::vector<Point> points;
  double total = 0;
};

static void factorise(int number, std::vector<int> &factors) {
  for (int p = 2; number > 1; p++)
    for (; number % p == 0; number /= p) factors.push_back(p);
}

int main() {
  const int n = 41;
  std::vector<std::string> names(n, "same");
  std::vector<std::vector<int>> lists(n);
  std::vector<std::vector<double>> rows(n, std::vector<double>(3000));
  std::vector<Record> records(n);
  std::vector<long> scratch;
  std::string few[5];

#pragma hpdl independent
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 3000; j++) rows[i][j] = i + j;

  for (int round = 0; round < 3; round++) {
#pragma hpdl independent schedule(dynamic)
    for (int i = 0; i < n; i++) {
      usleep(100 * (i % 3));
      if ((i + round) % 4) names[i] = std::string(i % 2 ? 4 : i, char('a' + (i + round) % 26));
      factorise(i * 12 + round + 2, lists[i]);
      std::sort(lists[i].begin(), lists[i].end());
    }
    // The rows are spread when this starts, and the loop after it needs the new ones.
#pragma hpdl independent
    for (int i = n - 1; i >= 0; i--) {
      scratch.clear();
      for (int factor : lists[i]) scratch.push_back(factor * 2L);
      if (i % 3 == round)
        rows[i].resize(rows[i].size() + 1500 - i * 50, double(scratch.size()));
      else
        rows[i][1] += 1;
    }
#pragma hpdl independent schedule(cyclic)
    for (int i = 0; i < n; i++)
      for (double &value : rows[i]) value += 1;
#pragma hpdl independent schedule(dynamic, 2)
    for (Record &record : records) {
      record.id++;
      record.label += "x" + std::to_string(record.points.size());
      record.points.push_back({short(round), record.total});
      record.total += record.points.back().x + 0.5;
    }
  }
#pragma hpdl independent
  for (int i = 0; i < 5; i++) few[i] = names[i * 8] + records[i].label;

  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (double value : rows[i]) sum += value;
    std::printf("%s %s %d %g %g %zu %.1f:", names[i].c_str(), records[i].label.c_str(), records[i].id,
                records[i].total, records[i].points[2].y, rows[i].size(), sum);
    for (int factor : lists[i]) std::printf(" %d", factor);
    std::printf(" (%zu)\n", lists[i].capacity());
  }
  for (long value : scratch) std::printf("%ld\n", value);
  for (const std::string &text : few) std::puts(text.c_str());
}
