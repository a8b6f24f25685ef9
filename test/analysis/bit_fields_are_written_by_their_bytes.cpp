// RUN: %compare %s --ranks 2,3
#include <cstdio>
#include <vector>

struct Cell {
  unsigned left : 1, right : 1, age : 9;
  char kind;
  double mass;
};
struct __attribute__((packed)) Small {
  unsigned low : 3, high : 5;
};

const int n = 301;
static Cell cells[n];
static Small small[n];

static void mark(Small *first, Small *second) {
#pragma hpdl independent
  for (int i = 0; i < n - 1; i++) first[i].low = i + 1, second[i].high = i + 3;
}

int main(int argc, char **) {
  std::vector<Cell> others(n);
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    cells[i].age = i, cells[i].kind = 'a' + i % 20, cells[i].mass = i;
    if (i % 3) cells[i].age++;
  }
#pragma hpdl independent schedule(cyclic)
  for (int i = 1; i < n; i++) others[i].age += cells[i - 1].age + cells[n - i].kind;
  // In these, neighbouring iterations write different bits of one byte.
  for (int round = 0; round < 2; round++) {
#pragma hpdl independent
    for (int i = 0; i < (round ? n - 1 : 40); i += 2 - round) cells[i].right = 1, cells[i + 1].left = 1;
  }
  mark(small, small);
  mark(small + argc, small);
  for (int i = 0; i < n; i++)
    std::printf("%d%d %d %c %d %d %d\n", cells[i].left, cells[i].right, cells[i].age, cells[i].kind, others[i].age,
                small[i].low, small[i].high);
}
