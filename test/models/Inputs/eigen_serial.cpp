#include <Eigen/Core>
#include <vector>

static int calls;
struct Counted {
  double operator()(double x) const { return calls = 2 * calls + 1, x; }
};

void f(std::vector<Eigen::VectorXd> &all, Eigen::VectorXd &state, Eigen::Vector3d &total, double *out, int n) {
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially
#pragma hpdl independent
  for (int k = 0; k < n; k++) all[k] = Eigen::VectorXd::Ones(k);
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially: an iteration may read
#pragma hpdl independent
  for (int k = 0; k < n; k++) total += 0.5 * total;
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially: an iteration may read
#pragma hpdl independent
  for (int k = 0; k < n; k++) {
    state *= 0.5;
    out[k] = state.sum();
  }
  // CHECK: [[#@LINE+1]]:{{.*}} warning: this loop runs serially: an iteration may read in 'calls'
#pragma hpdl independent
  for (int k = 0; k < n; k++) out[k] = Eigen::VectorXd::Ones(k).unaryExpr(Counted()).sum();
}
