#pragma once

double energy(int n, double u[n][n]);
