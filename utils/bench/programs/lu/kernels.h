// The steps of a blocked LU factorisation with partial pivoting. Matrices are stored by columns, `ld` apart.
#pragma once

enum { BLOCK = 64 };

void fill_column(int n, int j, double *column);
double column_checksum(int n, int j, const double *column);

// Factors a panel of m x width. Row k is exchanged with row pivot[k].
void factor_panel(int m, int width, double *a, int ld, int *pivot);
void exchange_rows(int width, const int *pivot, int columns, double *a, int ld);
// b = inverse(L) b, for the unit lower triangle of width x width in l.
void solve_lower(int width, int columns, const double *l, int ldl, double *b, int ld);
// c -= l b, where l is m x width.
void subtract_product(int m, int width, int columns, const double *l, int ldl, const double *b, double *c,
                      int ld);
