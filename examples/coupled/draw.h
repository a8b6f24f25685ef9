// Writes the plate as the picture plate-STEP.pgm, and prints its range of temperatures.
#pragma hpdl remote reads(u[0 : n][0 : n])
void draw(int step, int n, double u[n][n]);
