#pragma hpdl remote reads(u[0 : n][0 : n])
void take(int n, double u[n][n]);
// Of the diagonals that `take` has seen.
#pragma hpdl remote
double checksum(void);
