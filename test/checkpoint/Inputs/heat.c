/* Many kinds of state and of output in one time loop. The arguments are the size and the number of steps. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct field {
  double **rows;
  double *flat;
  long changes;
};

static unsigned histogram[16];

/* The rows follow their table in one allocation, or else each has its own. */
static double **make_rows(int n, int together) {
  double **rows = calloc(1, n * sizeof *rows + (together ? sizeof(double) * n * n : 0));
  for (int i = 0; i < n; i++) rows[i] = together ? (double *)(rows + n) + i * n : calloc(n, sizeof(double));
  return rows;
}

static void mix(struct field *f, double **u, int n) {
#pragma hpdl independent
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) f->flat[i * n + j] = 0.5 * f->flat[i * n + j] + (i + j == n ? 1 : 0.001 * j);
#pragma hpdl independent
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) f->rows[i][j] += u[i][j];
  f->changes++;
}

int main(int argc, char **argv) {
  const int n = atoi(argv[1]), steps = atoi(argv[argc - 1]);
  double **u = make_rows(n, 0), **v = make_rows(n, 0), **swap, time = 0, forcing;
  double even[40] = {1}, odd[40] = {2}, *now = even, *next = odd;
  struct field sum = {make_rows(n, 1), calloc(n * n, sizeof(double)), 0};
  FILE *log = fopen("log.txt", "w"), *input = fopen("forcing.txt", "w"), *notes, *file;
  char name[32];

  for (int t = 0; t < steps; t++) fprintf(input, "%d.25\n", t * 7 % 11);
  fclose(input);
  input = fopen("forcing.txt", "r");
  remove("appended.txt");
  fprintf(log, "size %d\n", n);
  printf("size %d\n", n);
  srand(7);
#pragma hpdl single
  notes = fopen("notes.txt", "w");
#pragma hpdl decompose sum.flat[n][n](*, cyclic(3))

  for (int t = 0; t < steps; t++) {
#pragma hpdl checkpoint every(3)
    if (fscanf(input, "%lf", &forcing) != 1) {
      fclose(log);
      return 1;
    }
    u[1 + rand() % (n - 2)][1 + lrand48() % (n - 2)] += forcing;
#pragma hpdl independent
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) v[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
    swap = u, u = v, v = swap;
    mix(&sum, u, n);
    for (int k = 0; k < 40; k++) next[k] = now[(k + 1) % 40] + time;
    double *old = now;
    now = next, next = old;
    histogram[rand() % 16]++;
    time += 0.1;

    fprintf(log, "%d %a %a\n", t, time, sum.flat[n + t % n]);
    printf("step %d\n", t);
#pragma hpdl single
    fprintf(notes, "%a\n", sum.rows[n / 2][t % n]);
    file = fopen(t < steps / 2 ? "appended.txt" : "late.txt", "a");
    fprintf(file, "%d %a\n", t, now[0]);
    fclose(file);
#pragma hpdl independent
    for (int k = 0; k < 4; k++) {
      char own[32];
      sprintf(own, "probe%d.txt", k);
      FILE *probe = fopen(own, "a");
      fprintf(probe, "%d %a\n", t, u[k * (n - 1) / 3][n / 2]);
      fclose(probe);
    }
    if (t % 10 == 0) {
      sprintf(name, "row%d.bin", t);
      file = fopen(name, "wb");
      fwrite(u[n / 2], sizeof(double), n, file);
      fclose(file);
    }
    usleep(2000);
  }

  for (int i = 0; i < n; i++) {
    fwrite(u[i], sizeof(double), n, log);
    fwrite(sum.rows[i], sizeof(double), n, log);
  }
  fwrite(sum.flat, sizeof(double), n * n, log);
  fwrite(histogram, sizeof histogram, 1, log);
  printf("%ld %a %a %d\n", sum.changes, even[3], odd[3], rand());
  return 0;
}
