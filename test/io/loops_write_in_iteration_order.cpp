// RUN: %compare %s --ranks 2,4,7
#include "Inputs/agreed.h"

#include <fcntl.h>
#include <fstream>
#include <iostream>
#include <unistd.h>

int main() {
  FILE *table = fopen("table", "w+");
  std::ofstream first("stream");
  std::ofstream stream = std::move(first);
  fputs("heading, ", table);
  stream << "heading, ";
  printf("heading, ");

#pragma hpdl independent
  for (int i = 0; i < 5000; i++) {
    fprintf(table, "%d ", i);
    stream << i << ' ';
    if (i % 700 == 0) std::cout << i << ' ';
    if (i % 900 == 0) std::cerr << i << '\n';
  }
  SHOW(ftell(table));
  SHOW(stream.tellp());

  // The stream now holds input that it has read ahead.
  fseek(table, 9, SEEK_SET);
#pragma hpdl independent schedule(cyclic, 2)
  for (int i = 0; i < 41; i++) {
    fprintf(table, "[%d]", i);
    if (i % 5 == 3) printf("%d,", i);
  }
  SHOW(ftell(table));
  rewind(table);
  long sum = 0;
  for (int c; (c = getc(table)) != EOF;) sum = (31 * sum + c) % 1000003;
  SHOW(sum);

#pragma hpdl independent schedule(cyclic)
  for (int i = 0; i < 30; i++) fprintf(table, "%100000d\n", i);

  static int grid[3][40];
#pragma hpdl decompose grid(block, block)
#pragma hpdl independent collapse(2)
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 40; j++) printf("%d ", grid[i][j] = 100 * i + j);

  int records = open("records", O_RDWR | O_CREAT, 0666);
#pragma hpdl independent
  for (int i = 0; i < 20; i++)
    if (pwrite(records, &i, sizeof i, (19 - i) * sizeof i) < 0) perror("records");
  int last = -1;
  SHOW(read(records, &last, sizeof last) + last);
}
