double scale;

void smooth(const double *in, double *out, int n) {
  for (int k = 0; k < n; k++) out[k] = scale * (in[k] + in[k > 0 ? k - 1 : k]) / 2;
}
