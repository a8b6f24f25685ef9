// RUN: %compare --ranks 2,3 %s
// OPENMP: yes
// RUN: %hpdlc --hpdl-openmp %s -o %t
// RUN: env HPDL_PRINT_PLANS=1 %mpirun -np 2 %t 2>&1 | grep 'rank 1: [a-z]' | FileCheck %s
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 1003 };
static int key[N], place[N];
static double mean[N];

static void print(void) {
  double sum = 0;
  for (int i = 0; i < N; i++) sum += (mean[i] + place[i]) * (i % 17);
  printf("%.1f\n", sum);
}

static void blur(double sum, int keepsAt) {
  // CHECK-DAG: :[[@LINE+2]]: hpdl: rank 1: dynamic
  // CHECK-DAG: :[[@LINE+1]]: hpdl: rank 1: serial, since its iterations leave values
#pragma omp parallel for firstprivate(sum) schedule(dynamic, 20)
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < 4; k++) sum += key[(i + k) % N];
    mean[i] = sum / 4;
    if (i != keepsAt) sum = 0.0;
  }
  print();
}

static void rank(int below) {
  // CHECK-DAG: :[[@LINE+2]]: hpdl: rank 1: static
  // CHECK-DAG: :[[@LINE+1]]: hpdl: rank 1: serial, since its iterations leave values
#pragma omp parallel for firstprivate(below)
  for (int i = 0; i < N; i++) {
    for (int j = 0; j < 50; j++) below += key[j] < key[i];
    place[i] = key[below];
    below = 0;
  }
  print();
}

/// Counts the different keys in a window, and wipes `wiped` of its marks.
static void distinct(int wiped) {
#pragma omp parallel
  {
    char *seen = calloc(N, 1);
    // CHECK-DAG: :[[@LINE+2]]: hpdl: rank 1: static
    // CHECK-DAG: :[[@LINE+1]]: hpdl: rank 1: serial, since its iterations leave values
#pragma omp for schedule(dynamic)
    for (int i = 0; i < N; i++) {
      int count = 0;
      for (int k = 0; k < 30; k++)
        if (!seen[key[(i + k * k) % N]]) seen[key[(i + k * k) % N]] = 1, count++;
      place[i] = count;
      for (int k = 0; k < wiped; k++) seen[key[(i + k * k) % N]] = 0;
    }
    printf("%d\n", (int)strlen(seen));
    free(seen);
  }
  print();
}

int main(void) {
  for (int i = 0; i < N; i++) key[i] = i * i % 211;
  blur(0, -1);
  blur(0, 599);
  rank(0);
  rank(3);
  distinct(30);
  distinct(29);
}
