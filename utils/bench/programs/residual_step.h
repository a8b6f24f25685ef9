#pragma once

// One Jacobi sweep from u to v, with insulated edges. Returns the sum of the squared changes.
double step(int n, double (*u)[n], double (*v)[n]);
