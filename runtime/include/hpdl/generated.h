/* What generated code includes first. It is valid C89 and C++11 for GCC and Clang, and includes no header of
   the C or C++ library, since the user's feature macros come after it. */
#ifndef HPDL_GENERATED_H
#define HPDL_GENERATED_H
#pragma GCC system_header

#include "coupled.h"
#include "local.h"
#include "proxy.h"
#include "remote.h"
#include "runtime.h"

#ifdef HPDL_CHECK
#include "check.h"
#endif

/* Footprints are longer than C89 promises that a string may be. */
#pragma GCC diagnostic ignored "-Woverlength-strings"

/* The runtime notices a NaN in a maximum by the exception that the comparison raises. Clang compares in a way
   that raises none, unless it is told to. That stops its vectoriser, so optimised files ask only if they
   must. GCC does the same under -fno-trapping-math. */
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__)) && !defined(__FAST_MATH__)
#define HPDL_SHOW_NANS _Pragma("clang fp exceptions(strict)")
#elif defined(__NO_TRAPPING_MATH__) && defined(__OPTIMIZE__) && !__FINITE_MATH_ONLY__
#define HPDL_SHOW_NANS _Pragma("GCC optimize(\"trapping-math\")")
#else
#define HPDL_SHOW_NANS
#endif
#ifndef __OPTIMIZE__
HPDL_SHOW_NANS
#endif

/* Debuggers see all the code in a macro's arguments at the line of the macro's name. */
#define HPDL_GENERATED(...) __VA_ARGS__

#ifdef __OPTIMIZE__
#define HPDL_OPTIMISED 1
#else
#define HPDL_OPTIMISED 0
#endif

#define HPDL_UNUSED __attribute__((__unused__))
#define HPDL_FRAME(name) HPDL_UNUSED const int name __attribute__((__cleanup__(hpdl_leave))) = hpdl_enter()
#define HPDL_LOOP(name) hpdl_loop name __attribute__((__cleanup__(hpdl_loop_leave))) = HPDL_ZERO
#define HPDL_STACK_ARRAY __attribute__((__cleanup__(hpdl_forget)))
#define HPDL_TEMPORARY(variable, name) __typeof__(variable) name = HPDL_ZERO
/* Without this, GCC reads a temporary once for both the loop and the code after it. A sum then has to outlive
   calls, so it sits in an integer register, and the loop takes half as long again. */
#define HPDL_RELOAD __asm__ __volatile__("" : : : "memory")

#define HPDL_INTEGER(value) ((long)(value))
#define HPDL_POINTER(value) ((const volatile void *)(value))
#define HPDL_OBJECT(address, ...) (*(__VA_ARGS__)(address))
#define HPDL_SIZE(variable) ((long)sizeof(variable))
#define HPDL_VARIABLE(variable) HPDL_ADDRESS(variable), HPDL_SIZE(variable)

#define HPDL_PRAGMA(text) _Pragma(#text)
/* It starts code that the translator has skipped. The driver looks for it before it compiles. */
#define HPDL_UNSEEN_BRANCH HPDL_PRAGMA(hpdl unseen)
#define HPDL_IGNORE(warning) HPDL_PRAGMA(GCC diagnostic ignored warning)
#ifdef __clang__
/* Clang has warnings that it gives only for the main file, which an inlined header is now part of. */
#define HPDL_BEGIN_HEADER                                                                                    \
  HPDL_PRAGMA(GCC diagnostic push)                                                                           \
  HPDL_IGNORE("-Wunused-function") HPDL_IGNORE("-Wunused-const-variable") HPDL_IGNORE("-Wunused-variable")
#define HPDL_END_HEADER HPDL_PRAGMA(GCC diagnostic pop)
#define HPDL_IGNORE_UNSET HPDL_IGNORE("-Wuninitialized")
#else
#define HPDL_BEGIN_HEADER
#define HPDL_END_HEADER
#define HPDL_IGNORE_UNSET HPDL_IGNORE("-Wuninitialized") HPDL_IGNORE("-Wmaybe-uninitialized")
#endif
#define HPDL_BEGIN_COPIES HPDL_PRAGMA(GCC diagnostic push) HPDL_IGNORE_UNSET
#define HPDL_END_COPIES HPDL_PRAGMA(GCC diagnostic pop)

/* It precedes a loop that had a constant length before it was cut into chunks. At -O2, GCC vectorises no
   other. */
#if defined(HPDL_HAS_SIMD) && __GNUC__ >= 12 && !defined(__clang__) && defined(__OPTIMIZE__) &&              \
    !defined(__OPTIMIZE_SIZE__)
#define HPDL_SIMD _Pragma("omp simd")
#else
#define HPDL_SIMD
#endif

/* For the copy of an inner loop that keeps its reductions in lanes. With narrower vectors, that is slower. */
#if defined(HPDL_HAS_SIMD) && defined(__AVX__) && !defined(__clang__) && defined(__OPTIMIZE__)
#define HPDL_HAS_LANES() hpdl_time_lanes()
#define HPDL_IN_LANES(clauses) HPDL_PRAGMA(omp simd clauses)
#else
#define HPDL_HAS_LANES() 0
#define HPDL_IN_LANES(clauses)
#endif
static __inline__ double hpdl_fmax(double a, double b) {
  return __builtin_isgreater(b, a) || __builtin_isnan(a) ? b : a;
}

/* Extremes on a rank's threads. The last two pass over a NaN, as fmax and fmin do. In C++, Clang rejects
   `omp_in <`. */
#ifdef _OPENMP
#define HPDL_EXTREME(name, wins)                                                                             \
  HPDL_PRAGMA(omp declare reduction(name : float, double : omp_out = wins ? omp_in : omp_out)                \
                  initializer(omp_priv = omp_orig))
HPDL_EXTREME(hpdl_greatest, omp_in > omp_out)
HPDL_EXTREME(hpdl_least, omp_out > omp_in)
HPDL_EXTREME(hpdl_largest, omp_in > omp_out || omp_out != omp_out)
HPDL_EXTREME(hpdl_smallest, omp_out > omp_in || omp_out != omp_out)
#endif

/* These are functions because the user may have macros with the names of the fields. */
static __inline__ long hpdl_chunk_begin(const hpdl_loop *loop, int depth) { return loop->begin[depth]; }
static __inline__ long hpdl_chunk_end(const hpdl_loop *loop, int depth) { return loop->end[depth]; }

/* A loop's condition, as the set of orders in which it holds. With HPDL_WRAPS, an unsigned variable may end
   the loop by wrapping around, as in `for (size_t i = n - 1; i < n; i--)`. With HPDL_GOES_ROUND, it
   may go on from there, as the counter of a ring buffer does. With HPDL_MAY_BREAK, it need never end it. */
enum {
  HPDL_LESS = 1,
  HPDL_EQUAL = 2,
  HPDL_GREATER = 4,
  HPDL_LESS_EQUAL = HPDL_LESS | HPDL_EQUAL,
  HPDL_GREATER_EQUAL = HPDL_GREATER | HPDL_EQUAL,
  HPDL_UNEQUAL = HPDL_LESS | HPDL_GREATER,
  HPDL_WRAPS = 8,
  HPDL_GOES_ROUND = 16,
  HPDL_MAY_BREAK = 32
};

static __inline__ int hpdl_holds(long double value, int test, long double bound) {
  return test & (value < bound ? HPDL_LESS : value > bound ? HPDL_GREATER : value == bound ? HPDL_EQUAL : 0);
}

/* Declared under another name, so as not to clash with <stdio.h>. */
int hpdl_print(int descriptor, const char *format, ...) __asm__("dprintf");

/* The iterations of a loop. A long double holds every 64-bit integer, with or without a sign. `top` is the
   greatest value of an unsigned variable, or else negative. Inlined, it would count against the inlining of
   the user's function, and change the order in which GCC sees the operands there, which can cost it vectors.
 */
static __attribute__((__noinline__, __unused__)) long hpdl_trips(long double first, int test,
                                                                 long double bound, long step,
                                                                 long double top, const char *file,
                                                                 int line) {
  const unsigned long stride = step < 0 ? -(unsigned long)step : (unsigned long)step;
  const long double gap = step < 0 ? first - bound : bound - first, most = (long double)__LONG_MAX__;
  long double room = -1, after;
  int wrapping = 0;
  if (!hpdl_holds(first, test, bound)) return 0;
  if (gap >= 0 && (test & (step < 0 ? HPDL_GREATER : HPDL_LESS)))
    room = gap;
  else if ((wrapping = (test & HPDL_WRAPS) && top > 0))
    room = step < 0 ? first : top - first;
  if (stride != 0 && room >= 0 && room <= 2 * most && room / stride < most) {
    unsigned long count = (unsigned long)room / stride;
    after = first + (long double)count * step;
    if (hpdl_holds(after, test, bound)) {
      count++;
      after += step;
    }
    if (wrapping) after += step < 0 ? top + 1 : -top - 1;
    if (!hpdl_holds(after, test, bound)) return (long)count;
  }
  if (wrapping && (test & HPDL_GOES_ROUND) && stride != 0 && bound >= 0 && bound <= top) {
    room = top + 1 + gap;
    if (room <= most && (unsigned long)room % stride == 0) return (long)((unsigned long)room / stride);
  }
  if (test & HPDL_MAY_BREAK) return -1;
  hpdl_print(2, "%s:%d: error: the variable of this independent loop never meets its bound\n", file, line);
  __builtin_abort();
}

/* Whether the variable ends at `last`, after so many iterations, without wrapping around. */
static __inline__ int hpdl_reaches(long double first, long double last, long step, long count) {
  return count >= 0 && last == first + (long double)step * count;
}

#ifdef __cplusplus
#define HPDL_EXPORTED extern "C" __attribute__((__visibility__("hidden")))
#include "generated.hpp"
#else

#define HPDL_EXPORTED __attribute__((__visibility__("hidden")))

#define HPDL_CONSTANT __extension__ const __auto_type
#define HPDL_ZERO {0}
#define HPDL_NULL ((void *)0)
#define HPDL_ADDRESS(variable) ((const volatile void *)&(variable))

/* `value` as the loop's comparison sees it. */
#define HPDL_COMPARED(value, first, bound) ((long double)(__typeof__((first) + (bound)))(value))
#define HPDL_TOP(first, bound)                                                                               \
  ((__typeof__(first))-1 > 0 ? (long double)(__typeof__(first))-1 : HPDL_COMPARED(-1, first, bound))
#define HPDL_TRIPS(first, test, bound, step)                                                                 \
  hpdl_trips(HPDL_COMPARED(first, first, bound), test, HPDL_COMPARED(bound, first, bound), step,             \
             HPDL_TOP(first, bound), __FILE__, __LINE__)
#define HPDL_ADVANCE(first, step, count)                                                                     \
  ((__typeof__(first))((unsigned long)(first) + (unsigned long)(step) * (unsigned long)(count)))
#define HPDL_STEPS_EVENLY(first, step, count)                                                                \
  ((count) <= 1 || ((step) > 0) == ((first) < HPDL_ADVANCE(first, step, (count) - 1)))

/* In bytes first, because Clang warns of subtracting pointers to rows of variable length. */
#define HPDL_DISTANCE(first, bound)                                                                          \
  ((long double)((const char *)(bound) - (const char *)(first)) / sizeof *(first))
#define HPDL_POINTER_TRIPS(first, test, bound, step)                                                         \
  hpdl_trips(0, test, HPDL_DISTANCE(first, bound), step, -1, __FILE__, __LINE__)
#define HPDL_POINTER_ADVANCE(first, step, count) ((first) + (step) * (count))

#endif
#endif
