// RUN: %calls %s %t
// FLAGS: -llapacke -llapack -lblas
#include <cblas.h>
#include <lapacke.h>
#undef I

#include "arrays.h"

static void spread(void) { spread_arrays(); }
static Hash checksum(void) { return hash_arrays(); }

// Matrices and vectors are small, but have wide strides, so that each lies on every rank. Several fit between one
// another in a row. The second stride is for complex numbers.
enum { LD = 24, ZD = 12 };
#define ROW CblasRowMajor
#define COL CblasColMajor
#define NT CblasNoTrans
#define TR CblasTrans
#define UP CblasUpper
#define NU CblasNonUnit
#define Z(pointer) ((lapack_complex_double *)(pointer))
#define F(pointer) ((float *)(pointer))
#define INT(value) &(int){value}
#define REAL(value) &(double){value}

void dcopy_(), daxpy_(), dgemv_(), dgemm_(), dtrsm_(), zgemv_();
double ddot_();
static const double zero = 0, one = 1;

// Makes the matrix at D positive definite.
static void heavy(double *matrix, int step) {
  for (int c = 0; c < 4; c++) matrix[c * (LD + step)] += 500;
}
static void pivots(int *order) {
  for (int c = 0; c < 4; c++) order[c] = 4;
}
#define PIVOTS int order[4]; pivots(order)

#ifdef CALLS
// Level 1.
cblas_`dcopy(N, E, 1, D, 1)|dcopy(N / 2, E, -2, D, 2)|daxpy(N, 2, E, 1, D, 1)|dscal(N, 2, D, 1)|dswap(40, D, 2, D + 1, -2)`;
cblas_`ddot(N, E, 1, O, 1)|dasum(4, E, 31)|idamax(N, E, 1)|dznrm2(N / 2, E, 1)|izamax(N / 2, E, 1)|dsdot(N, F(E), 2, F(O) + 1, 2)|sdsdot(N, 1, F(E) + 1, 2, F(O) + 1, 2)`
cblas_`zdotu_sub(N / 2, E, 1, O, 1, D + 63)|zaxpy(N / 2, O, E, 1, D, 1)|zdscal(N / 2, 2, D, 1)|scopy(2 * N, F(E), 1, F(D), 1)`;
cblas_`drot(40, D, 2, D + 1, 2, 0.6, 0.8)|drotg(D, D + 40, D + 70, D + 90)|drotm(40, D, 2, D + 1, 2, O + 29)|drotmg(D, D + 40, D + 70, 3, D + 61)`;
// Level 2.
cblas_dgemv(`ROW|COL`, `NT|TR`, 4, 3, 2, E, LD, O, LD, `0|1|2`, D, LD);
cblas_dgemv(COL, NT, 4, 0, 2, E, LD, O, LD, 0, D, LD);
cblas_dgbmv(`ROW|COL`, NT, 4, 3, 1, 1, 2, E, LD, O, LD, 1, D, LD);
cblas_`dsymv(ROW, UP, 4, 2, E, LD|dsbmv(ROW, UP, 4, 1, 2, E, LD|dspmv(COL, UP, 4, 2, E + 23`, O, LD, 0, D, LD);
cblas_`dtrsv(ROW, UP, NT, NU, 4, E, LD|dtbmv(COL, UP, TR, NU, 4, 1, E, LD|dtpmv(COL, UP, NT, NU, 4, E + 55`, D, LD);
cblas_dger(`ROW|COL`, 4, 3, 2, E, LD, O, LD, D, LD);
cblas_`dsyr(ROW, UP, 4, 2, E, LD, D, LD)|dspr(ROW, UP, 4, 2, E, LD, D + 23)|dsyr2(COL, UP, 4, 2, E, LD, O, LD, D, LD)|dspr2(COL, UP, 4, 2, E, LD, O, LD, D + 55)`;
cblas_`zher(ROW, UP, 4, 2, E, ZD, D, ZD)|zhpr(COL, UP, 4, 2, E, ZD, D + 14)|zher2(COL, UP, 4, U + 31, E, ZD, O, ZD, D, ZD)|zhpr2(COL, UP, 4, U, E, ZD, O, ZD, D + 46)`;
// Level 3.
cblas_dgemm(`ROW|COL`, `NT|TR`, `NT|TR`, 2, 3, 4, 1, E, LD, O, LD, 0, D, LD);
cblas_dsymm(`ROW|COL`, `CblasLeft|CblasRight`, UP, 2, 4, 1, E, LD, O, LD, 1, D, LD);
cblas_`dsyrk(COL, UP, NT, 2, 4, 1, E, LD|dsyrk(COL, UP, TR, 4, 2, 1, E, LD|dsyr2k(ROW, UP, TR, 2, 4, 1, E, LD, O, LD`, 2, D, LD);
cblas_`zherk(COL, UP, NT, 2, 4, 1, E, ZD|zher2k(COL, UP, NT, 2, 4, U + 63, E, ZD, O, ZD`, 2, D, ZD);
cblas_dtrmm(`ROW|COL`, `CblasLeft|CblasRight`, UP, NT, NU, 2, 4, 1, E, LD, D, LD);
// Fortran.
`dcopy_(INT(N), E, INT(1), D, INT(1))|daxpy_(L, O + 70, E, INT(6), D, INT(-6))|D[0] = ddot_(INT(N), E, INT(1), O, INT(1))`;
char trans = `'n'|'T'|i % 2 ? 'N' : 'T'`; dgemv_(&trans, INT(4), INT(3), REAL(2), E, INT(LD), O, INT(LD), `&zero|&one`, D, INT(LD), 1);
dgemm_("No", "Trans", INT(2), INT(3), INT(4), &one, E, INT(LD), O, INT(LD), &zero, D, INT(LD), 1, 1);
dtrsm_("R", "U", "N", "N", INT(2), INT(4), &one, E, INT(LD), D, INT(LD), 1, 1, 1, 1);
zgemv_("C", INT(3), INT(4), U + 31, E, INT(ZD), O, INT(ZD), U + 63, D, INT(ZD), 1);
LAPACK_dgesv(INT(4), INT(3), D, INT(LD), K + 30, D + 8, INT(LD), K + 90);
LAPACK_dsyev("V", "U", INT(4), D, INT(LD), D + 30, D + 77, INT(19), K + 90);
// Linear systems.
LAPACKE_`dgesv(ROW|dgesv(COL|dgesv_work(COL`, 4, 3, D, LD, K + 30, D + 8, LD)
LAPACKE_dgetrf(`ROW|COL`, 3, 4, D, LD, K + 62)
PIVOTS; LAPACKE_`dgetrs(ROW, 'T', 4, 2, E, LD, order, D, LD)|dgetri(COL, 4, D, LD, order)|dsytrs(COL, 'U', 4, 4, E, LD, order, D, LD)`
LAPACKE_`dgecon(COL, '1', 4, E, LD, 90, D + 70)|zgecon(ROW, '1', 4, Z(E), ZD, 90, D + 70)`
LAPACKE_`dgbsv(ROW|dgbsv(COL`, 4, 1, 1, 2, D, LD, K + 30, D + 8, LD)
PIVOTS; LAPACKE_`dgbtrf(COL, 4, 4, 1, 1, D, LD, K + 30)|dgbtrs(ROW, 'N', 4, 1, 1, 2, E, LD, order, D, LD)`
LAPACKE_`dgtsv(COL, 4, 3, D + 30, D + 61, D + 70, D + 10, LD)|dgttrf(4, D, D + 29, D + 62, D + 80, K + 29)|dptsv(ROW, 4, 2, D + 29, D + 62, D, LD)`
int order[] = {1, 2, 3, 4}; LAPACKE_dgttrs(COL, 'N', 4, 4, E + 30, E + 61, O + 30, O + 63, order, D, LD)
heavy(D, 1); LAPACKE_`dposv(ROW, 'U', 4, 2, D, LD, D + 8, LD)|dpotrf(COL, 'L', 4, D, LD)|dpotri(COL, 'U', 4, D, LD)|dtrtri(ROW, 'L', 'N', 4, D, LD)`
LAPACKE_`dpotrs(COL, 'L', 4, 4, E, LD|dtrtrs(ROW, 'U', 'N', 'N', 4, 2, E, LD`, D, LD)
D[27] += 500, D[29] += 500, D[32] += 500; LAPACKE_dppsv(COL, 'U', 3, 3, D + 27, D + 40, LD)
for (int c = 0; c < 4; c++) D[c * LD] += 500; LAPACKE_dpbsv(COL, 'L', 4, 1, 4, D, LD, D + 8, LD)
LAPACKE_`dsysv(COL, 'U', 4, 4, D, LD, K + 29, D + 8, LD)|dsytrf(ROW, 'L', 4, D, LD, K + 61)`
// Least squares and factors.
LAPACKE_dgels(`ROW|COL`, 'N', `4, 3|3, 4`, 2, D, LD, D + 8, LD)
LAPACKE_`dgelss|dgelsd`(ROW, 4, 3, 2, D, LD, D + 8, LD, D + 62, -1, K + 70)
LAPACKE_`zgelss|zgelsd`(ROW, 4, 3, 2, Z(D), ZD, Z(D + 8), ZD, D + 62, -1, K + 70)
LAPACKE_`dgeqrf(ROW, 4, 3, D, LD, D + 30)|dorgqr(COL, 4, 4, 3, D, LD, E + 30)|dormqr(COL, 'R', 'N', 2, 4, 3, E, LD, O + 62, D, LD)|dlacpy(ROW, 'A', 4, 3, E, LD, D, LD)`
LAPACKE_dlange(`ROW|COL`, 'I', 3, 4, E, LD)
// Eigenvalues and singular values.
LAPACKE_`dgeev(COL, 'N', 'V', 4, D, LD, D + 29, D + 59, NULL, 1, D + 16, LD)|zgeev(ROW, 'V', 'V', 2, Z(D), 2 * ZD, Z(D + 30), Z(D + 8), 2 * ZD, Z(D + 16), 2 * ZD)`
LAPACKE_dgesvd(`ROW|COL`, `'A', 'S'|'S', 'A'`, 4, 3, D, LD, D + 30, D + 10, LD, D + 18, LD, D + 63)
LAPACKE_dgesdd(`ROW|COL`, `'A'|'S'`, 3, 4, D, LD, D + 30, D + 10, LD, D + 18, LD)
LAPACKE_`zgesvd(COL, 'N', 'A', 2, 4, Z(D), ZD, D + 31, NULL, 1, Z(D + 10), ZD, D + 70)|zgesdd(ROW, 'S', 4, 2, Z(D), ZD, D + 31, Z(D + 10), ZD, Z(D + 18), ZD)`
LAPACKE_`dsyev|dsyevd`(ROW, 'V', 'U', 4, D, LD, D + 29)
LAPACKE_`zheev|zheevd`(COL, 'V', 'L', 3, Z(D), ZD, D + 62)
LAPACKE_dsyevr(COL, 'V', `'A'|'I'`, 'U', 4, D, LD, 0, 0, 1, 3, 0, K + 90, D + 29, D + 12, LD, K + 28)
heavy(D + 12, 1); LAPACKE_dsygv(COL, 1, 'V', 'U', 4, D, LD, D + 12, LD, D + 29)
heavy(D + 12, 2); LAPACKE_zhegv(COL, 1, 'V', 'U', 3, Z(D), ZD, Z(D + 12), ZD, D + 30)
LAPACKE_dstev(ROW, 'V', 4, D + 29, D + 62, D + 12, LD)
#endif
