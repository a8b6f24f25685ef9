// FFTW's planners in one precision, for the linker's --wrap: unlike interposing, that reaches a static FFTW
// too. The driver lists the same names. This goes into C programs, so it must not need the C++ library.
#include "fftw/Request.h"
#include "fftw/wrappers/Prefix.h"

extern "C" {
void ORIGINAL(destroy_plan)(void *plan);
char *ORIGINAL(export_wisdom_to_string)();
void ORIGINAL(export_wisdom)(void (*put)(char, void *), void *data);
void ORIGINAL(export_wisdom_to_file)(void *file);
int ORIGINAL(export_wisdom_to_filename)(const char *path);
int FFTW(import_wisdom_from_string)(const char *wisdom);
void ORIGINAL(forget_wisdom)();
void ORIGINAL(cleanup)();
char *FFTW(sprint_plan)(void *plan);
int FFTW(alignment_of)(void *array);
void ORIGINAL(execute_dft)(void *plan, void *in, void *out);
void ORIGINAL(execute_dft_r2c)(void *plan, void *in, void *out);
void ORIGINAL(execute_dft_c2r)(void *plan, void *in, void *out);
void ORIGINAL(execute_r2r)(void *plan, void *in, void *out);
}

namespace hpdl::fftw {
namespace {

void *planGuru(Transform transform, int rank, const Guru<std::ptrdiff_t> &shape, const int *kinds, void *in,
               void *out, unsigned flags);

void execute(Transform transform, void *plan, void *in, void *out) {
  switch (transform) {
  case Transform::Complex: return ORIGINAL(execute_dft)(plan, in, out);
  case Transform::RealToComplex: return ORIGINAL(execute_dft_r2c)(plan, in, out);
  case Transform::ComplexToReal: return ORIGINAL(execute_dft_c2r)(plan, in, out);
  case Transform::Real: return ORIGINAL(execute_r2r)(plan, in, out);
  }
}

constexpr Library library{sizeof(REAL),
                          ORIGINAL(destroy_plan),
                          ORIGINAL(export_wisdom_to_string),
                          FFTW(import_wisdom_from_string),
                          ORIGINAL(forget_wisdom),
                          planGuru,
                          execute,
                          FFTW(alignment_of),
                          FFTW(sprint_plan)};

template <class Planner>
void *plan(Transform transform, const Shape *shape, const int *kinds, void *in, void *out, unsigned flags,
           const Planner &planner) {
  const auto call = [](const void *closure, void *in, void *out, unsigned flags) {
    return (*static_cast<const Planner *>(closure))(in, out, flags);
  };
  return hpdl_fftw_plan({library, transform, shape, kinds, in, out, flags, call, &planner});
}

/// Makes a list that lasts until the end of the statement.
struct Integers {
  int values[3];
};

using Narrow = const Dimension<int> *;
using Wide = const Dimension<std::ptrdiff_t> *;

} // namespace

extern "C" void WRAPPER(destroy_plan)(void *plan) {
  hpdl_fftw_forget(plan);
  ORIGINAL(destroy_plan)(plan);
}

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses)
#define LIST(...) __VA_ARGS__

#define USES_WISDOM(use, Result, name, parameters, arguments)                                            \
  extern "C" Result WRAPPER(name) parameters {                                                           \
    hpdl_fftw_wisdom(library, WisdomUse::use);                                                           \
    return ORIGINAL(name) arguments;                                                                     \
  }
USES_WISDOM(Read, char *, export_wisdom_to_string, (), ())
USES_WISDOM(Read, void, export_wisdom, (void (*put)(char, void *), void *data), (put, data))
USES_WISDOM(Read, void, export_wisdom_to_file, (void *file), (file))
USES_WISDOM(Read, int, export_wisdom_to_filename, (const char *path), (path))
USES_WISDOM(Forget, void, forget_wisdom, (), ())
USES_WISDOM(Forget, void, cleanup, (), ())

#define PLANNER(name, transform, parameters, arguments, shape, kinds)                                    \
  extern "C" void *ORIGINAL(name)(LIST parameters, unsigned flags);                                      \
  extern "C" void *WRAPPER(name)(LIST parameters, unsigned flags) {                                      \
    return plan(Transform::transform, shape, kinds, in, out, flags,                                      \
                [&](void *in, void *out, unsigned flags) { return ORIGINAL(name)(LIST arguments, flags); }); \
  }
#define SHAPE(...) &static_cast<const Shape &>(Shape{__VA_ARGS__})

// `more` and `given` are what the transform adds after the arrays, as parameters and as arguments.
#define FIXED(name, transform, rank, sizes, n, more, given, kinds)                                       \
  PLANNER(name, transform, (LIST sizes, void *in, void *out LIST more), (LIST n, in, out LIST given),    \
          SHAPE(rank, Integers{{LIST n}}.values), kinds)

#define GURU(name, transform, List, field, more, given, kinds)                                           \
  PLANNER(name, transform, (int rank, List dims, int loopRank, List loops, void *in, void *out LIST more), \
          (rank, dims, loopRank, loops, in, out LIST given),                                             \
          SHAPE(.rank = rank, .field = {dims, loopRank, loops}), kinds)

#define ANY_RANK(name, transform, more, given, kinds)                                                    \
  PLANNER(plan_##name, transform, (int rank, const int *n, void *in, void *out LIST more),               \
          (rank, n, in, out LIST given), SHAPE(rank, n), kinds)                                          \
  PLANNER(plan_many_##name, transform,                                                                   \
          (int rank, const int *n, int howMany, void *in, const int *inEmbed, int inStride, int inDistance, \
           void *out, const int *outEmbed, int outStride, int outDistance LIST more),                    \
          (rank, n, howMany, in, inEmbed, inStride, inDistance, out, outEmbed, outStride, outDistance LIST given), \
          SHAPE(rank, n, howMany, {inEmbed, inStride, inDistance}, {outEmbed, outStride, outDistance}), kinds) \
  GURU(plan_guru_##name, transform, Narrow, guru, more, given, kinds)                                    \
  GURU(plan_guru64_##name, transform, Wide, guru64, more, given, kinds)

#define SPLIT(name, List, arrays, given)                                                                 \
  PLANNER(name, Complex, (int rank, List dims, int loopRank, List loops, LIST arrays),                   \
          (rank, dims, loopRank, loops, LIST given), nullptr, nullptr)

#define FOURIER(name, transform, more, given, kinds, splitArrays, splitGiven)                            \
  FIXED(plan_##name##_1d, transform, 1, (int a), (a), more, given, kinds)                                \
  FIXED(plan_##name##_2d, transform, 2, (int a, int b), (a, b), more, given, kinds)                      \
  FIXED(plan_##name##_3d, transform, 3, (int a, int b, int c), (a, b, c), more, given, kinds)            \
  ANY_RANK(name, transform, more, given, kinds)                                                          \
  SPLIT(plan_guru_split_##name, Narrow, splitArrays, splitGiven)                                         \
  SPLIT(plan_guru64_split_##name, Wide, splitArrays, splitGiven)

FOURIER(dft, Complex, (, int sign), (, sign), &sign, (void *in, void *in2, void *out, void *out2), (in, in2, out, out2))
FOURIER(dft_r2c, RealToComplex, (), (), nullptr, (void *in, void *out, void *out2), (in, out, out2))
FOURIER(dft_c2r, ComplexToReal, (), (), nullptr, (void *in, void *in2, void *out), (in, in2, out))

FIXED(plan_r2r_1d, Real, 1, (int a), (a), (, int x), (, x), &x)
FIXED(plan_r2r_2d, Real, 2, (int a, int b), (a, b), (, int x, int y), (, x, y), (Integers{{x, y}}.values))
FIXED(plan_r2r_3d, Real, 3, (int a, int b, int c), (a, b, c), (, int x, int y, int z), (, x, y, z),
      (Integers{{x, y, z}}.values))
ANY_RANK(r2r, Real, (, const int *kinds), (, kinds), kinds)
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

namespace {

void *planGuru(Transform transform, int rank, const Guru<std::ptrdiff_t> &shape, const int *kinds, void *in,
               void *out, unsigned flags) {
  const auto [dimensions, loopRank, loops] = shape;
  switch (transform) {
  case Transform::Complex:
    return ORIGINAL(plan_guru64_dft)(rank, dimensions, loopRank, loops, in, out, kinds[0], flags);
  case Transform::RealToComplex:
    return ORIGINAL(plan_guru64_dft_r2c)(rank, dimensions, loopRank, loops, in, out, flags);
  case Transform::ComplexToReal:
    return ORIGINAL(plan_guru64_dft_c2r)(rank, dimensions, loopRank, loops, in, out, flags);
  case Transform::Real: break;
  }
  return ORIGINAL(plan_guru64_r2r)(rank, dimensions, loopRank, loops, in, out, kinds, flags);
}

} // namespace

} // namespace hpdl::fftw
