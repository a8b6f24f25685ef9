void sweep(int n, double *to, const double *from) {
#pragma omp parallel
  {
#pragma omp for
    for (int i = 1; i < n - 1; i++) to[i] = 0.3 * from[i - 1] + 0.7 * from[i + 1];
  }
}
