// RUN: %compare %s --ranks 2,3
#include <stdio.h>
#include <stdlib.h>

enum { N = 3001 };
static long a[N], b[N], cell[8], half[8], shrinking[8];
static struct { long x, scale; } parameters;

// The analysis of this plain loop must come to an end.
struct node { struct node *next; };
static char *top;
static void *take(long bytes) { void *p = top; top += bytes; return p; }

int main(void) {
  top = malloc(1 << 16);
  struct node *head = 0;
  for (int k = 0; k < 2000; k++) { struct node *one = take(16); one->next = head; head = one; }
#pragma hpdl independent
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < 8; k++) cell[k] = half[k] = i * 7 % 1009 + k;
    parameters.x = 3, parameters.scale = i;
    a[i] = cell[i & 7] + half[i & 7] + parameters.x * parameters.scale;
  }
#pragma hpdl independent
  for (int i = 0; i < N; i++) {
    cell[0] = parameters.x = i;
    for (int k = 0; k < 4; k++) half[k] = i;
    for (int k = 0; k < 8; k++) b[i] += half[k];
    b[i] += cell[0] + cell[5] + parameters.x * parameters.scale;
  }
  for (int n = 8; n > 0; n -= 4) {
#pragma hpdl independent
    for (int i = 0; i < N; i++) {
      for (int k = 0; k < n; k++) shrinking[k] = a[i] + k;
      for (int k = 0; k < 8; k++) b[i] += shrinking[k];
    }
  }
  printf("%ld %ld %ld %d\n", b[0], b[N / 2], b[N - 1], head->next != NULL);
}
