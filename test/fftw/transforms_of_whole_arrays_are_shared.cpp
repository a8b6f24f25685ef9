// Each timed plan is compared with an estimated one of the same shape, on an array that is not spread. That
// covers what lies between the elements, too.
// FLAGS: -lfftw3 -lfftw3f -lfftw3l
// RUN: %compare --ranks 2,5 %s
// RUN: %hpdlcxx --hpdl-explain %s -lfftw3 -lfftw3f -lfftw3l -o %t 2>&1 | FileCheck --check-prefix=EXPLAIN %s
// RUN: env HPDL_PRINT_PLANS=1 %mpirun -np 3 %t 2>&1 | FileCheck --check-prefix=PLANS %s
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <fftw3.h>
#include <functional>
#include <vector>

enum { SIZE = 40000 };

template <class Real> static void fill(Real *a, int seed) {
#pragma hpdl independent
  for (int k = 0; k < SIZE; k++) a[k] = (k * 37 + k / 11 + seed) % 101 - 50;
}

enum Use { Apart, InPlace, SpoilsInput, InPlaceWithPadding };

// `make` gives a plan, and `run` executes it. Padding is what is left after `kept` of each `period` numbers.
template <class Real, class Make, class Run>
static void check(const char *name, Use use, Make make, Run run, int kept = 1, int period = 1) {
  const bool inPlace = use == InPlace || use == InPlaceWithPadding;
  Real *in = (Real *)fftw_malloc(SIZE * sizeof(Real)), *out = (Real *)fftw_malloc(SIZE * sizeof(Real));
  Real *plainIn = (Real *)fftw_malloc(SIZE * sizeof(Real)), *plainOut = (Real *)fftw_malloc(SIZE * sizeof(Real));
  const auto estimated = make(plainIn, inPlace ? plainIn : plainOut, FFTW_ESTIMATE);
  const auto timed = make(in, inPlace ? in : out, FFTW_MEASURE);
  fill(in, 1), fill(out, 2);
  for (int k = 0; k < SIZE; k++)
    plainIn[k] = (k * 37 + k / 11 + 1) % 101 - 50, plainOut[k] = (k * 37 + k / 11 + 2) % 101 - 50;
  // A complex array that is transformed in place may start from either layout.
  for (int round = 0; round < (use == InPlace ? 2 : 1); round++) run(timed), run(estimated);
  double error = 0, size = 0;
#pragma hpdl independent
  for (int k = 0; k < SIZE; k++) {
    if (k % period >= kept) continue;
    if (use != SpoilsInput) error = std::fmax(error, std::fabs(double(in[k] - plainIn[k])));
    error = std::fmax(error, std::fabs(double(out[k] - plainOut[k])));
    size = std::fmax(size, std::fabs(double(plainIn[k])) + std::fabs(double(plainOut[k])));
  }
  std::printf("%s: %s\n", name, error < size * (sizeof(Real) == 4 ? 1e-5 : 1e-13) ? "same" : "DIFFERS");
  if (error >= size * 1e-5) std::exit(1);
}

#define C(pointer) (fftw_complex *)(pointer)
#define CHECK(name, use, planner, ...)                                                                       \
  check<double>(name, use, [&](double *in, double *out, unsigned flags) { return planner; }, fftw_execute,   \
                ##__VA_ARGS__)

int main() {
  fftw_set_timelimit(0.01), fftwf_set_timelimit(0.01), fftwl_set_timelimit(0.01);
  CHECK("2D", Apart, fftw_plan_dft_2d(37, 50, C(in), C(out), FFTW_FORWARD, flags));
  CHECK("2D in place", InPlace, fftw_plan_dft_2d(64, 33, C(in), C(out), FFTW_BACKWARD, flags));
  CHECK("3D in place", InPlace, fftw_plan_dft_3d(21, 22, 9, C(in), C(out), FFTW_FORWARD, flags));
  CHECK("thin 3D", Apart, fftw_plan_dft_3d(2, 1, 700, C(in + 1), C(out + 3), FFTW_FORWARD, flags));
  CHECK("real 2D", Apart, fftw_plan_dft_r2c_2d(45, 51, in, C(out), flags));
  CHECK("real 3D in place", InPlaceWithPadding, fftw_plan_dft_r2c_3d(23, 20, 14, in, C(out), flags));
  CHECK("to real 2D", SpoilsInput, fftw_plan_dft_c2r_2d(40, 51, C(in), out, flags));
  CHECK("to real 3D in place", InPlaceWithPadding, fftw_plan_dft_c2r_3d(7, 25, 30, C(in), out, flags), 30, 32);
  CHECK("cosines and sines", InPlace, fftw_plan_r2r_2d(41, 60, in, out, FFTW_REDFT10, FFTW_RODFT00, flags));
  CHECK("kinds in 3D", SpoilsInput, fftw_plan_r2r_3d(30, 1, 44, in, out, FFTW_HC2R, FFTW_REDFT11, FFTW_DHT, flags));

  const int line[] = {90}, plane[] = {24, 20}, embedded[] = {30, 26};
  CHECK("rows", Apart, fftw_plan_many_dft_r2c(1, line, 50, in, NULL, 1, 95, C(out), NULL, 1, 47, flags));
  CHECK("columns", InPlace, fftw_plan_many_dft(1, line, 50, C(in), NULL, 53, 1, C(out), NULL, 53, 1, 1, flags));
  CHECK("kept input", Apart,
        fftw_plan_many_dft_c2r(1, line, 50, C(in), NULL, 50, 1, out, NULL, 1, 90, flags | FFTW_PRESERVE_INPUT));
  CHECK("planes", Apart,
        fftw_plan_many_dft(2, plane, 21, C(in), embedded, 1, 800, C(out), NULL, 1, 480, FFTW_FORWARD, flags));
  CHECK("interleaved fields", InPlace,
        fftw_plan_many_dft(2, plane, 7, C(in), embedded, 7, 1, C(out), embedded, 7, 1, FFTW_FORWARD, flags));
  const fftw_iodim transposing[] = {{30, 40, 1}, {40, 1, 30}}, halfOutside[] = {{30, 1, 1}, {48, 30, 30}};
  CHECK("transposing", Apart, fftw_plan_guru_dft(2, transposing, 0, NULL, C(in), C(out), FFTW_FORWARD, flags));
  CHECK("halved outside", Apart, fftw_plan_guru_dft_r2c(2, halfOutside, 0, NULL, in, C(out), flags));
  CHECK("doubled outside", SpoilsInput, fftw_plan_guru_dft_c2r(2, halfOutside, 0, NULL, C(in), out, flags));

  check<float>("float", Apart, [](float *in, float *out, unsigned flags) {
    return fftwf_plan_dft_r2c_3d(20, 21, 23, in, (fftwf_complex *)out, flags);
  }, fftwf_execute);
  check<long double>("long double", InPlace, [](long double *in, long double *out, unsigned flags) {
    return fftwl_plan_dft_2d(20, 30, (fftwl_complex *)in, (fftwl_complex *)out, FFTW_FORWARD, flags);
  }, fftwl_execute);

  static double a[SIZE], b[SIZE];
  // EXPLAIN-DAG: [[#@LINE+1]]:{{.*}} remark: the ranks share this transform whenever its input is spread
  const fftw_plan timed = fftw_plan_dft_r2c_2d(100, 100, a, C(b), FFTW_MEASURE);
  // EXPLAIN-DAG: [[#@LINE+1]]:{{.*}} every rank runs the whole of this transform, since FFTW_ESTIMATE fixes its rounding
  const fftw_plan exact = fftw_plan_dft_2d(110, 90, C(a), C(a), FFTW_FORWARD, FFTW_ESTIMATE);
  fill(b, 3);
  // PLANS: .cpp:[[#@LINE+1]]: hpdl: rank {{.}}: {{static|overlapped}}
  fftw_execute_dft_r2c(timed, b, C(a));
  std::printf("%.3f %.3f\n", a[2], a[9001]);
  fill(a, 4);
  fftw_execute(exact);
  std::printf("%a %a\n", a[3], a[19001]);
  fftw_destroy_plan(timed), fftw_destroy_plan(exact);
}
