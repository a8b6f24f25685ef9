// RUN: %compare %s --ranks 2,3
// RUN: %hpdlc -fsyntax-only --hpdl-explain %s 2>&1 | FileCheck %s
// ARGS: 20
#include <stdio.h>
#include <stdlib.h>

enum { MAX = 24, PITCH = 32 };
static double box[MAX][MAX][MAX], flat[MAX * PITCH], state[MAX][MAX][5], line[200];

static void eliminate(const double above[5], double here[5]) {
  for (int m = 0; m < 5; m++) here[m] -= 0.125 * above[(m + 1) % 5];
}

static void shift(int count) {
  // CHECK: [[#@LINE+2]]:{{.*}} remark:
  // CHECK-NEXT: it runs serially if 'i' takes more than 50 values
#pragma hpdl independent
  for (int i = 0; i < count; i++) line[i + 50] = line[i] + 1;
}

// One tile fills the edge, whose rows do not show which.
static void fill_tiles(int n, int edge) {
#pragma hpdl independent
  for (int tile = 0; tile < (n + 3) / 4; tile++) {
    for (int k = 4 * tile; k < 4 * tile + 4 && k < edge; k++) line[k] = k;
    if (tile == edge / 4)
      for (int k = edge; k < n; k++) line[k] = -k;
  }
}

int main(int argc, char **argv) {
  const int n = atoi(argv[1]);
  for (int k = 0; k < MAX * MAX * MAX; k++) box[k / MAX / MAX][k / MAX % MAX][k % MAX] = k % 11;
  for (int k = 0; k < MAX * PITCH; k++) flat[k] = k % 7;
  for (int k = 0; k < MAX * MAX * 5; k++) state[k / 5 / MAX][k / 5 % MAX][k % 5] = k % 13;
  for (int step = 0; step < 3; step++) {
#pragma hpdl independent collapse(2)
    for (int y = 0; y < n; y++)
      for (int x = 0; x < n; x++) {
        for (int z = 1; z < n; z++) box[z][y][x] += 0.25 * box[z - 1][y][x];
        for (int z = n - 2; z >= 0; z--) box[z][y][x] = 0.5 * (box[z][y][x] - box[z + 1][y][x]);
      }
#pragma hpdl independent
    for (int x = n - 1; x >= 0; x--) {
      flat[x] = 1, flat[PITCH + x] = 2;
      for (int y = 2; y < n; y++) flat[y * PITCH + x] += 0.5 * flat[(y - 1) * PITCH + x];
    }
#pragma hpdl independent
    for (int x = 1; x < n - 1; x++)
      for (int y = 1; y < n; y++) eliminate(state[y - 1][x], state[y][x]);
  }
  fill_tiles(199, 197);
  // The first is as long as it may be. The others are not independent.
  shift(50), shift(51), shift(150);
  double sum = 0;
  for (int k = 0; k < n * n; k++)
    sum += (k + 1) * (box[k / n][k % n][k % 7] + flat[k / n * PITCH + k % n] + state[k / n][k % n][k % 5] + line[k % 200]);
  printf("%.17g\n", sum);
}
