// A pointer into an argument may be stored anywhere, unless a later call could use it.
// RUN: not %hpdlcxx -std=c++20 --hpdl-serve %s -o %t 2>&1 | FileCheck %s --implicit-check-not=error:
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>
using Values = std::vector<double>;

struct View {
  const double *data;
  double *own;
};
struct Viewer {
  explicit Viewer(const Values &values) : values(values) {}
  const Values &values;
};
static View *make(const double *data) {
  auto *view = static_cast<View *>(std::malloc(sizeof(View)));
  view->data = data;
  return view;
}
static const char *&title() {
  static const char *text;
  return text;
}

static const double *second;
// CHECK: :[[@LINE+1]]:{{.*}} error: a served program cannot use 'v' after the call, through 'second'
#pragma hpdl remote reads(v[0:2])
void direct(const double *v) {
  const double *next = v + 1;
  // CHECK: :[[@LINE+1]]:{{.*}} note: here
  second = next;
}
static View *view;
// CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} through 'view'
#pragma hpdl remote reads(v[0:2])
void throughHelper(const double *v) { view = make(v); }
// CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} through 'text'
#pragma hpdl remote
void throughReference(const char *name) { title() = std::strchr(name, '/'); }
static std::shared_ptr<Viewer> viewer;
// CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} through 'viewer'
#pragma hpdl remote
void throughLibrary(const Values &v) { viewer = std::make_shared<Viewer>(v); }
static std::unique_ptr<Viewer> only;
// CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} through 'only'
#pragma hpdl remote
void throughInheritedConstructor(const Values &v) { only = std::make_unique<Viewer>(v); }
static std::vector<std::span<const double>> spans;
// CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} through 'spans'
#pragma hpdl remote
void inContainer(const Values &v) { spans.emplace_back(v.data(), 2); }
static std::function<double()> later;
// CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} through 'later'
#pragma hpdl remote
void captured(const Values &v) { later = [&v] { return v[0]; }; }
// CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} through 'first'
#pragma hpdl remote reads(v[0:2])
double onlyOnce(const double *v) {
  static const double *first;
  if (v[0] == 0) first = v;
  return *first;
}
#pragma hpdl remote
double use() { return *second + *view->data + *title() + viewer->values[0] + spans[0][0] + later(); }

// Each call stores this one before it is used.
static const double *keys;
static int byKey(const void *a, const void *b) { return keys[*(const int *)a] < keys[*(const int *)b] ? -1 : 1; }
static void setKeys(const double *v) { keys = v; }
#pragma hpdl remote reads(v[0:n]) writes(order[0:n])
void sort(const double *v, int *order, int n) {
  setKeys(v);
  std::qsort(order, n, sizeof *order, byKey);
}

// These are copies.
struct Snapshot {
  explicit Snapshot(const Values &values) : data(new double[values.size()]) {
    std::copy(values.begin(), values.end(), data);
  }
  double *data;
};
#pragma hpdl remote
double copies(const Values &v, const char *name, const std::string &label) {
  static Values last;
  static std::unique_ptr<Snapshot> snapshot;
  static std::map<std::string, std::shared_ptr<Values>> named;
  static std::vector<char *> names;
  static double *room;
  const double before = last.empty() ? 0 : last[0] + *snapshot->data + named.size() + *names[0] + *room;
  const View local{v.data(), new double};
  last = v, snapshot = std::make_unique<Snapshot>(v), names.push_back(strdup(name));
  named[label] = named[name] = std::make_shared<Values>(v);
  room = local.own;
  return before;
}
