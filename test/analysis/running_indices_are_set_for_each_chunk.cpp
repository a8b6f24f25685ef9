// RUN: %compare %s --ranks 2,3
// RUN: %hpdlcxx --hpdl-check %s -o %t && %t
// MAX-BYTES: 120000
#include <cstdio>
#include <vector>

const int n = 90;
static double spaced[3 * n], flat[n * n], packed[n * (n + 1) / 2], upper[n * n], ring[256];
static long cursor = 5;

static void put(double value) { spaced[cursor++] = value; }

static double weighted(const double *values, int count) {
  double sum = 0;
#pragma hpdl independent
  for (int k = 0; k < count; k++) sum += (k % 17 + 1) * values[k];
  return sum;
}

static void fill(double *out, int rows, int width) {
  double *row = out;
#pragma hpdl independent
  for (int i = 0; i < rows; i++) {
    for (int j = 0; j < width; j++) row[j] += i + j;
    row += width;
  }
  std::printf("%td\n", row - out);
}

int main(int argc, char **) {
  const int size = n - argc + 1;
  int at = 1;
#pragma hpdl independent
  for (int i = 0; i < size; i++) {
    spaced[at] = i;
    at += 3;
  }
#pragma hpdl independent schedule(dynamic, 7)
  for (int i = size; i > 0; i -= 3) put(i), put(-1);
  std::printf("%d %ld %g\n", at, cursor, weighted(spaced, 3 * n));

  std::size_t next = 0;
#pragma hpdl independent collapse(2)
  for (int i = 0; i < size; i++)
    for (int j = 0; j < size; j++) flat[next++] = i - j;
  fill(flat, size, size);
  fill(flat, 0, size);
  fill(flat, size, 0);
  std::printf("%zu %g\n", next, weighted(flat, n * n));

  int lower = 0, above = 0;
#pragma hpdl independent schedule(cyclic, 16)
  for (int i = 0; i < size; i++)
    for (int j = 0; j <= i; j++) packed[lower++] = i * j % 5;
#pragma hpdl independent
  for (int i = 0; i < size; i++)
    for (int j = i + 1; j < size; j++, above++) upper[above] = i + 2 * j;
  std::printf("%d %d %g %g\n", lower, above, weighted(packed, lower), weighted(upper, above));

  unsigned char slot = 200;
#pragma hpdl independent
  for (int i = 0; i < size; i++) ring[slot] = i, slot += 2;
#pragma hpdl independent
  for (int i = 0, back = 255; i < size; i++, back -= 2) {
    if (i % 5 == 0) continue;
    ring[back] = -i;
  }
  std::vector<double> results(2 * n);
  auto out = results.begin();
#pragma hpdl independent
  for (int i = 0; i < size; i++) *out++ = i, *out++ = 0.5;
  std::printf("%d %td %g %g\n", slot, out - results.begin(), weighted(ring, 256), weighted(results.data(), 2 * n));
}
