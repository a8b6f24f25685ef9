// RUN: %compare %s --ranks 2,3
#include <stdio.h>
#include <stdlib.h>

enum { n = 5003 };
static long a[n], picks[n];
int place;
extern int samePlace __attribute__((alias("place")));

static void show(const long *values, int count) {
  long sum = 0;
  for (int i = 0; i < count; i++) sum = sum * 31 % 1000003 + values[i];
  printf("%ld\n", sum);
}

static void fill(void) {
#pragma hpdl independent
  for (int i = 0; i < n; i++) a[i] = (a[i] + i * 7919L + 13) % 1009;
}

static void startAt(size_t start) {
#pragma hpdl independent schedule(cyclic)
  for (size_t i = 0; i < 400; i++)
    for (size_t j = start; j < 5; j++) a[10 * i + 3 + j] = j;
}

static void drain(unsigned char head, unsigned char tail) {
#pragma hpdl independent
  for (unsigned char c = head; c != tail; c++) a[c * 19] += c;
}

static void countBack(long *end) {
#pragma hpdl independent
  for (int i = 0; i < 16; i++) end[-1 - picks[i]] = i + 1;
}

static void fillFromTheEnd(void) {
  struct {
    long values[16];
  } first = {{0}};
  long between[400];
  struct {
    long values[16];
  } second = {{0}};
  for (int i = 0; i < 16; i++) picks[i] = i * 7 % 16;
#pragma hpdl independent
  for (int i = 0; i < 400; i++) between[i] = i;
  countBack(first.values + 16);
  countBack(second.values + 16);
  show(first.values, 16), show(second.values, 16), show(between, 400);
}

/// The last pointer is the start of an earlier block.
static void countFromAYear(void) {
  long *years = NULL;
  for (int k = 0; k < 60; k++) years = (long *)calloc(39, sizeof(long)) - 2000;
#pragma hpdl independent
  for (int i = 0; i < n; i++) picks[i] = 2000 + i * 7 % 39;
#pragma hpdl independent
  for (int i = 0; i < n; i++) years[picks[i]] += i;
  show(years + 2000, 39);
}

int main(void) {
  fill(), startAt(-2), show(a, n);
  fill(), drain(200, 10), drain(3, 250), drain(9, 9), show(a, n);
  fillFromTheEnd();
  countFromAYear();

  union {
    double real;
    long bits;
  } both = {.bits = 0}, *pointer = &both;
  fill();
  long value = (pointer->real = 4000 * 0x1p-1074, a[both.bits]);
  fill();
  value += (samePlace = 4500, a[place]);
  printf("%ld\n", value);
}
