// Takes the runtime's place behind the wrappers, and holds each plan's description against what FFTW does.
// RUN: %hpdlcxx -std=c++20 -I %root/runtime %s %root/runtime/fftw/Problem.cpp -lfftw3 -lfftw3f -lfftw3l -o %t
// RUN: %t | FileCheck %s --implicit-check-not=wrong
// CHECK: 105 plans checked
#include "fftw/Problem.h"

#include <cmath>
#include <cstdio>
#include <fftw3.h>
#include <set>

using namespace hpdl::fftw;

static Plan last;
static int checked;

void *hpdl::fftw::hpdl_fftw_plan(const Request &request) {
  last = Problem(request).touches();
  return request.planner(request.closure, request.in, request.out, request.flags);
}

template <class Real> std::set<long> numbersOf(const Pattern &pattern, long origin) {
  std::set<long> numbers;
  for (std::size_t k = 0; k < pattern.width / sizeof(Real); k++) numbers.insert(origin + k);
  for (const Pattern::Axis &axis : pattern.axes)
    for (long number : std::set(numbers))
      for (long k = 1; k < axis.count; k++) numbers.insert(number + k * axis.stride / long(sizeof(Real)));
  return numbers;
}

constexpr long size = 4000;
template <class Real> alignas(64) Real memory[size];

// All but the input is NaN, so a read outside it spreads NaN, and a write shows.
template <class Real, class Handle> void check(int line, Handle plan, void (*execute)(Handle)) {
  Real *all = memory<Real>;
  const auto in = numbersOf<Real>(last.in, static_cast<Real *>(last.source) - all);
  const auto out = numbersOf<Real>(last.out, static_cast<Real *>(last.target) - all);
  for (long k = 0; k < size; k++) all[k] = in.contains(k) ? Real(k % 17) : NAN;
  execute(plan);
  for (long k = 0; k < size; k++) {
    const bool right = out.contains(k)  ? !std::isnan(all[k])
                       : in.contains(k) ? last.spoilsInput || all[k] == k % 17
                                        : std::isnan(all[k]);
    if (!right) return void(std::printf("line %d: wrong at %ld\n", line, k));
  }
  checked++;
}

#define CHECK(X, name, ...) check<Real>(__LINE__, X##plan_##name(__VA_ARGS__, FFTW_ESTIMATE), X##execute)
#define CHECK_ALL(X, REAL)                                                                                   \
  {                                                                                                          \
    using Real = REAL;                                                                                       \
    Real *r = memory<Real>, *s = r + size / 2;                                                               \
    auto *c = reinterpret_cast<X##complex *>(r), *d = reinterpret_cast<X##complex *>(s);                     \
    const int n[] = {3, 4, 5}, wide[] = {4, 6, 8};                                                           \
    const X##r2r_kind kinds[] = {FFTW_REDFT10, FFTW_HC2R, FFTW_RODFT00};                                     \
    const X##iodim dims[] = {{4, 9, 20}, {6, 1, 2}}, loop[] = {{3, 50, 100}}, backwards[] = {{7, -3, -1}};   \
    const X##iodim64 dims64[] = {{5, 2, 1}}, loops64[] = {{2, 40, 7}, {3, 11, 20}};                          \
    CHECK(X, dft_1d, 7, c, d, 1);                                                                            \
    CHECK(X, dft_2d, 3, 5, c, c, -1);                                                                        \
    CHECK(X, dft_3d, 2, 3, 4, c, d, 1);                                                                      \
    CHECK(X, dft, 3, n, c, d, 1);                                                                            \
    CHECK(X, dft, 0, n, c, d, 1);                                                                            \
    CHECK(X, many_dft, 1, n, 4, c, nullptr, 9, 1, d, nullptr, 1, 5, 1);                                      \
    CHECK(X, many_dft, 2, n, 2, c, wide, 2, 70, d, nullptr, 3, 1, 1);                                        \
    CHECK(X, guru_dft, 2, dims, 1, loop, c, d, 1);                                                           \
    CHECK(X, guru_dft, 1, backwards, 0, nullptr, c + 30, d + 30, 1);                                         \
    CHECK(X, guru_dft, 0, nullptr, 2, dims, c, d, 1);                                                        \
    CHECK(X, guru64_dft, 1, dims64, 2, loops64, c, d, 1);                                                    \
    CHECK(X, dft_r2c_1d, 8, r, d);                                                                           \
    CHECK(X, dft_r2c_1d, 7, r, c);                                                                           \
    CHECK(X, dft_r2c_2d, 3, 6, r, c);                                                                        \
    CHECK(X, dft_r2c_3d, 2, 3, 5, r, d);                                                                     \
    CHECK(X, dft_r2c, 3, n, r, c);                                                                           \
    CHECK(X, many_dft_r2c, 2, n, 3, r, wide, 1, 40, d, nullptr, 3, 1);                                       \
    CHECK(X, many_dft_r2c, 2, n, 3, r, nullptr, 1, 20, c, nullptr, 1, 10);                                   \
    CHECK(X, guru_dft_r2c, 2, dims, 1, loop, r, d);                                                          \
    CHECK(X, guru64_dft_r2c, 1, dims64, 2, loops64, r, d);                                                   \
    CHECK(X, dft_c2r_1d, 64, c, s);                                                                          \
    CHECK(X, dft_c2r_2d, 4, 6, c, s);                                                                        \
    CHECK(X, dft_c2r_2d, 4, 7, c, r);                                                                        \
    CHECK(X, dft_c2r_3d, 2, 3, 4, c, r);                                                                     \
    CHECK(X, dft_c2r, 3, n, c, s);                                                                           \
    CHECK(X, many_dft_c2r, 2, n, 2, c, nullptr, 2, 1, s, wide, 1, 30);                                       \
    CHECK(X, guru_dft_c2r, 2, dims, 1, loop, c, s);                                                          \
    CHECK(X, guru64_dft_c2r, 1, dims64, 2, loops64, c, s);                                                   \
    CHECK(X, r2r_1d, 500, r, s, FFTW_HC2R);                                                                  \
    CHECK(X, r2r_2d, 4, 5, r, r, FFTW_REDFT00, FFTW_DHT);                                                    \
    CHECK(X, r2r_3d, 3, 4, 5, r, s, FFTW_R2HC, FFTW_RODFT11, FFTW_REDFT01);                                  \
    CHECK(X, r2r, 3, n, r, s, kinds);                                                                        \
    CHECK(X, many_r2r, 2, n, 2, r, wide, 1, 30, s, wide, 2, 1, kinds);                                       \
    CHECK(X, guru_r2r, 2, dims, 1, loop, r, s, kinds);                                                       \
    CHECK(X, guru64_r2r, 1, dims64, 2, loops64, r, s, kinds);                                                \
  }

int main() {
  CHECK_ALL(fftw_, double)
  CHECK_ALL(fftwf_, float)
  CHECK_ALL(fftwl_, long double)
  std::printf("%d plans checked\n", checked);
}
