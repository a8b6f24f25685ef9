// A call of one of FFTW's planners, as the wrappers that are linked into the program hand it to the runtime.
// FFTW's documented constants are repeated here, so that hpdl builds without FFTW.
#pragma once

#include <cstddef>

namespace hpdl::fftw {

constexpr unsigned measure = 0, destroyInput = 1U << 0, preserveInput = 1U << 4, patient = 1U << 5,
                   exhaustive = 1U << 3, estimate = 1U << 6, wisdomOnly = 1U << 21;
constexpr int halfComplexToReal = 1, forward = -1, backward = 1;

enum class Transform { Complex, RealToComplex, ComplexToReal, Real };

/// The basic and advanced interfaces give sizes, and a Side for each array.
struct Side {
  const int *embed = nullptr;
  int stride = 1, distance = 0;
};

/// The guru interfaces give lists of these.
template <class Integer> struct Dimension {
  Integer size, inStride, outStride;
};
template <class Integer> struct Guru {
  const Dimension<Integer> *dimensions = nullptr;
  int loopRank = 0;
  const Dimension<Integer> *loops = nullptr;
};

struct Shape {
  int rank = 0;
  const int *sizes = nullptr;
  int howMany = 1;
  Side in = {}, out = {};
  Guru<int> guru = {};
  Guru<std::ptrdiff_t> guru64 = {};
};

/// FFTW in one precision.
struct Library {
  int realSize;
  void (*destroyPlan)(void *plan);
  char *(*exportWisdom)();
  int (*importWisdom)(const char *wisdom);
  void (*forgetWisdom)();
  /// `kinds` is as in a Request.
  void *(*plan)(Transform transform, int rank, const Guru<std::ptrdiff_t> &shape, const int *kinds, void *in,
                void *out, unsigned flags);
  void (*execute)(Transform transform, void *plan, void *in, void *out);
  int (*alignmentOf)(void *array);
  char *(*print)(void *plan);
};

struct Request {
  const Library &library;
  Transform transform;
  /// Null for split arrays, whose plans are not recorded.
  const Shape *shape;
  /// One for each dimension of a Transform::Real, or the sign of a Transform::Complex.
  const int *kinds;
  void *in, *out;
  unsigned flags;
  /// Calls the planner with these three arguments changed.
  void *(*planner)(const void *closure, void *in, void *out, unsigned flags);
  const void *closure;
};

extern "C" [[gnu::visibility("default")]] void *hpdl_fftw_plan(const Request &request);
extern "C" [[gnu::visibility("default")]] void hpdl_fftw_forget(const void *plan);
/// Returns false if FFTW is to run the plan itself. Null arrays stand for the plan's own.
extern "C" [[gnu::visibility("default")]] bool hpdl_fftw_execute(const void *handle, void *in, void *out);

enum class WisdomUse { Read, Forget };
/// Comes before the program does that.
extern "C" [[gnu::visibility("default")]] void hpdl_fftw_wisdom(const Library &library, WisdomUse use);

} // namespace hpdl::fftw
