// A step of the solver, and a filter of the analysis, are the same work.
#define SMOOTH(u, i, j)                                                                                      \
  (0.2 * ((u)[i][j] + (u)[(i) - 1][j] + (u)[(i) + 1][j] + (u)[i][(j) - 1] + (u)[i][(j) + 1]))
enum { sweeps = 100 };

#pragma hpdl remote reads(u[0 : n][0 : n])
void analyse(int n, double u[n][n]);
#pragma hpdl remote
double checksum(void);
