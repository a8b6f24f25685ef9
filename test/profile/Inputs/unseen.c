double unseen_sum(const double *values, int count) {
  double total = 0;
  for (int k = 0; k < count; k += 64) total += values[k];
  return total;
}
