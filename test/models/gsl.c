// RUN: %calls %s %t
// FLAGS: -lgsl -lgslcblas
#include <gsl/gsl_blas.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_chebyshev.h>
#include <gsl/gsl_deriv.h>
#include <gsl/gsl_eigen.h>
#include <gsl/gsl_fft_complex.h>
#include <gsl/gsl_fft_real.h>
#include <gsl/gsl_fit.h>
#include <gsl/gsl_integration.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_monte_plain.h>
#include <gsl/gsl_odeiv2.h>
#include <gsl/gsl_poly.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_roots.h>
#include <gsl/gsl_sf.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_sort_vector.h>
#include <gsl/gsl_spline.h>
#include <gsl/gsl_statistics.h>

#include "arrays.h"

static void spread(void) { spread_arrays(); }
static Hash checksum(void) { return hash_arrays(); }

// The callbacks read a row through their parameter.
static double line(double at, void *row) { return ((double *)row)[5] * at - ((double *)row)[90]; }
static double plane(double *at, size_t count, void *row) { return line(at[0] + at[count - 1], row); }
static int decay(double time, const double now[], double rate[], void *row) {
  for (int c = 0; c < 3; c++) rate[c] = -now[c] / ((double *)row)[40 * c];
  return GSL_SUCCESS;
}
#define LINE gsl_function f = {line, E}
#define RNG(...) gsl_rng *r = gsl_rng_alloc(gsl_rng_taus); gsl_rng_set(r, L[70]); __VA_ARGS__; gsl_rng_free(r)
#define VIEWS gsl_matrix_view m = gsl_matrix_view_array(D, 8, 12); gsl_vector_view v = gsl_vector_view_array(E + 28, 8)

static const double knots[] = {0, 1, 2, 3, 4};
static gsl_spline *spline;
static gsl_interp_accel *accelerator;
static gsl_rng *generator;
static gsl_matrix_view whole;
static void prepare(void) {
  gsl_spline_init(spline = gsl_spline_alloc(gsl_interp_cspline, 5), knots, knots, 5);
  accelerator = gsl_interp_accel_alloc();
  generator = gsl_rng_alloc(gsl_rng_taus);
  whole = gsl_matrix_view_array(d[0], ROWS, N);
}

#ifdef CALLS
gsl_sf_bessel_J0(E[50]) + gsl_cdf_ugaussian_P(1) + gsl_ran_gaussian_pdf(1, 2)
gsl_sf_gamma_e(E[3], (gsl_sf_result *)(D + 31))
gsl_sf_`bessel_Jn_array(2, 70, 9, D)|legendre_Pl_array(64, 0.5, D)`
gsl_poly_`eval(E, N, 0.99)|solve_quadratic(1, -9, 2, D + 3, D + 80)`
gsl_poly_complex_workspace *work = gsl_poly_complex_workspace_alloc(5); gsl_poly_complex_solve(E + 28, 5, work, D + 57); gsl_poly_complex_workspace_free(work);
gsl_stats_`mean(E, 2, 40)|int_max(L, 31, 4)|covariance(E, 1, O, 2, 33)|median(D, 3, 30)`
gsl_`stats_minmax(D + 1, D + 90, E, 1, N)|sort(D, 2, 33)|sort2(D, 2, D + 1, 2, 33)|sort_index((size_t *)K, E, 2, 33)`;
gsl_fit_`linear(O, 1, E, 2|wlinear(O, 1, U, 1, E, 2`, 33, D, D + 20, D + 40, D + 60, D + 80, D + 95)
gsl_fit_mul_est(1, 2, 3, D + 3, D + 70)
gsl_fft_`real_radix2_transform(D, 5, 16)|complex_radix2_forward(D + 2, 1, 32)`
gsl_fft_real_wavetable *table = gsl_fft_real_wavetable_alloc(N); gsl_fft_real_workspace *work = gsl_fft_real_workspace_alloc(N); gsl_fft_real_transform(D, 1, N, table, work); gsl_fft_real_wavetable_free(table); gsl_fft_real_workspace_free(work);
RNG(`D[70] = gsl_ran_gaussian(r, 2)|gsl_ran_dir_2d(r, D + 1, D + 80)`);
RNG(gsl_ran_discrete_t *table = gsl_ran_discrete_preproc(N, E); K[9] = gsl_ran_discrete(r, table); gsl_ran_discrete_free(table));
-loop ~ prepare(); @ gsl_rng_uniform(generator)
LINE; gsl_integration_workspace *work = gsl_integration_workspace_alloc(9); gsl_integration_qags(&f, 0, 1, 1e-6, 0, 9, work, D + 2, D + 70); gsl_integration_workspace_free(work);
LINE; gsl_deriv_central(&f, 1, 0.5, D + 2, D + 70)
gsl_monte_function f = {plane, 3, E}; gsl_monte_plain_state *state = gsl_monte_plain_alloc(3); RNG(gsl_monte_plain_integrate(&f, O + 30, O + 62, 3, 9, r, state, D, D + 70)); gsl_monte_plain_free(state);
gsl_spline *own = gsl_spline_alloc(gsl_interp_cspline, 5); gsl_spline_init(own, knots, E + 28, 5); D[0] = gsl_spline_eval(own, 3.5, NULL); gsl_spline_free(own);
gsl_interp *own = gsl_interp_alloc(gsl_interp_linear, 5); gsl_interp_init(own, knots, knots, 5); D[0] = gsl_interp_eval(own, knots, E + 60, 3.5, NULL); gsl_interp_free(own);
prepare(); @ gsl_spline_eval(spline, i + 0.5, accelerator)
LINE; gsl_cheb_series *series = gsl_cheb_alloc(4); gsl_cheb_init(series, &f, 0, 1); D[0] = gsl_cheb_eval(series, 0.5); gsl_cheb_free(series);
~ LINE; gsl_root_fsolver *solver = gsl_root_fsolver_alloc(gsl_root_fsolver_brent); gsl_root_fsolver_set(solver, &f, -99, 99); f.params = O; gsl_root_fsolver_iterate(solver); D[0] = gsl_root_fsolver_x_upper(solver); gsl_root_fsolver_free(solver);
~ gsl_odeiv2_system system = {decay, NULL, 3, E}; gsl_odeiv2_driver *driver = gsl_odeiv2_driver_alloc_y_new(&system, gsl_odeiv2_step_rk4, 0.1, 1, 1); double time = 0; gsl_odeiv2_driver_`apply(driver, &time, 1|apply_fixed_step(driver, &time, 0.1, 2`, D + 30); gsl_odeiv2_driver_free(driver);
VIEWS; gsl_`matrix_scale(&m.matrix, 2)|matrix_set_zero(&m.matrix)|matrix_set(&m.matrix, 5, 4, gsl_vector_get(&v.vector, 4))|matrix_set_col(&m.matrix, 3, &v.vector)|blas_ddot(&v.vector, &v.vector, D + 70)`;
VIEWS; gsl_vector_view part = gsl_matrix_`row(&m.matrix, 2)|column(&m.matrix, 5)`; gsl_sort_vector(&part.vector);
VIEWS; gsl_vector_view part = gsl_vector_subvector(&v.vector, 1, 4); gsl_vector_max(&part.vector)
VIEWS; gsl_matrix_view part = gsl_matrix_submatrix(&m.matrix, 0, 2, 8, 8); gsl_permutation *order = gsl_permutation_alloc(8); gsl_linalg_LU_decomp(&part.matrix, order, K + 70); gsl_permutation_free(order);
prepare(); @ gsl_vector *own = gsl_vector_alloc(N); gsl_matrix_get_row(own, &whole.matrix, i); gsl_vector_reverse(own); gsl_matrix_set_row(&whole.matrix, i, own); gsl_vector_free(own);
prepare(); @ *gsl_matrix_ptr(&whole.matrix, i, 40) += gsl_matrix_get(&whole.matrix, i, 90);
#endif
