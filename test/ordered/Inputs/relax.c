void relax(unsigned *u, int k, int width) { u[k] += 3 * u[k - width] + 5 * u[k + width - 1] + 7 * u[k - 1]; }
