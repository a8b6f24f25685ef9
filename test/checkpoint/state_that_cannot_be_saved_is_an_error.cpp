// RUN: not %hpdlcxx -fsyntax-only %s 2>&1 | FileCheck %s --implicit-check-not=error:
#include <cstdio>
#include <cstdlib>
#include <map>
#include <vector>

void elsewhere(double *a);
struct Node {
  Node *next;
  double value;
};

static int count() {
  static int calls;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}error: 'checkpoint' cannot save 'calls': it cannot be named at the directive
  return ++calls;
}

double run(double *a, double *b, Node *list, std::map<int, double> &table, const std::vector<int> &steps) {
  double x = 0;
  for (int t = 0; t < 9; t++) {
#pragma hpdl checkpoint
    // CHECK-DAG: :[[@LINE+2]]:{{.*}}error: the body of 'elsewhere' is in another file, so this 'checkpoint' needs a 'keep'
    // CHECK-DAG: note: add 'keep(a[:])' if that is true
    elsewhere(a);
    // CHECK-DAG: :[[@LINE+1]]:{{.*}}error: 'checkpoint' cannot save 'b': the loop points it at something that a later run
    b = static_cast<double *>(realloc(b, 8 * t + 8));
    // CHECK-DAG: :[[@LINE+1]]:{{.*}}error: 'checkpoint' cannot save the position in standard input
    if (scanf("%lf", &x) != 1) break;
    x += count();
  }
  for (int t = 0; t < 9; t++) {
#pragma hpdl checkpoint
    // CHECK-DAG: :[[@LINE+1]]:{{.*}}error: 'checkpoint' cannot save 'table': it is a 'std::map<int, double>'
    table.clear();
    // CHECK-DAG: :[[@LINE+1]]:{{.*}}error: 'checkpoint' cannot save 'list.next': it is a 'Node'
    list = list->next;
  }
  for (const int t : steps) {
    // CHECK-DAG: :[[@LINE+1]]:{{.*}}error: 'checkpoint' cannot save the place in this loop
#pragma hpdl checkpoint
    x += t;
  }
  while (x < 5) {
    // CHECK-DAG: :[[@LINE+1]]:{{.*}}error: 'checkpoint' cannot save 'stdin': what it points to is hidden in a library
#pragma hpdl checkpoint keep(stdin)
    // CHECK-DAG: :[[@LINE+1]]:{{.*}}warning: 'setenv' changes the whole process, so 'keep' must name what this changes
    x += setenv("A", "b", 1);
  }
  while (x < 9) {
    x++;
    // CHECK-DAG: :[[@LINE+1]]:{{.*}}error: 'checkpoint' must stand at the top of the body of a loop
#pragma hpdl checkpoint
  }
  return x + *b;
}
