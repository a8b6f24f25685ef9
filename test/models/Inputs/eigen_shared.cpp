// FLAGS: -I/usr/include/eigen3 -O0
#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <cstdio>
#include <vector>

using Eigen::MatrixXd;
using Eigen::Vector3d;
using Eigen::VectorXd;

int main() {
  const int n = 90, size = 6;
  MatrixXd shared(size, size), columns(size, n), rows(n, size);
  std::vector<Vector3d> position(n);
  std::vector<double> flat(n * size);
#pragma hpdl independent
  for (int j = 0; j < size; j++)
    for (int i = 0; i < size; i++) shared(i, j) = i == j ? 9 : 1;
#pragma hpdl independent
  for (int k = 0; k < n; k++) {
    MatrixXd own = shared;
    own(0, 0) += k;
    const VectorXd x = own.llt().solve(VectorXd::Constant(size, k));
    columns.col(k) = x;
    columns.col(k).head(2) += x.tail(2);
    position[k] = Vector3d(k % 2, k % 3, k % 5);
  }
  Vector3d total = Vector3d::Zero(), other(1, 2, 3), step;
  VectorXd sum = VectorXd::Zero(size);
#pragma hpdl independent schedule(cyclic, 7)
  for (int k = 0; k < n; k++) {
    rows.row(k) = columns.col(n - 1 - k).transpose();
    Eigen::Map<VectorXd>(&flat[k * size], size) = shared * columns.col(k);
    step = 2 * position[k];
    position[k] += step;
    total += step;
    other = other - position[k] + step;
    sum += VectorXd::Constant(size, k);
  }
  std::printf("%g %g %g %g %g\n", total.y(), total.z(), other.x(), step.z(), sum(size - 1));
  for (int k = 0; k < n; k++)
    std::printf("%.17g %.17g %g\n", rows.row(k).sum(), flat[k * size + k % size], position[k].z());
}
