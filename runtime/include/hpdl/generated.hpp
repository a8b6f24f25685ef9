// The C++ half of <hpdl/generated.h>. It includes no header of the standard library.
#pragma once
#pragma GCC system_header

#include "fingerprint.hpp"

#define HPDL_CONSTANT HPDL_UNUSED const auto
#define HPDL_ZERO                                                                                            \
  {                                                                                                          \
  }
#define HPDL_NULL nullptr
#define HPDL_ADDRESS(variable) ((const volatile void *)__builtin_addressof(variable))
#define HPDL_TRIPS(first, test, bound, step) hpdl::trips(first, test, bound, step, __FILE__, __LINE__, 0)
#define HPDL_ADVANCE(first, step, count) hpdl::advance(first, step, count, 0)
#define HPDL_STEPS_EVENLY(first, step, count) hpdl::stepsEvenly(first, step, count, 0)
#define HPDL_BYTES_FOR(variable, name) hpdl::BytesFor<__typeof__(variable)> name = {}
#define HPDL_CLOSE_FIRST __attribute__((__cleanup__(hpdl_close_first)))

#if !defined(__cpp_exceptions)
#define HPDL_TRY
#define HPDL_END_TRY(loop)
#else
#define HPDL_TRY try
#define HPDL_END_TRY(loop)                                                                                   \
  catch (HPDL_LEAVING) {                                                                                     \
    if (!hpdl_loop_stops_exception(&loop)) throw;                                                            \
  }
#endif
// Without RTTI, the compiler would make a type_info of its own.
#ifdef __cpp_rtti
#define HPDL_LEAVING hpdl::Leaving &
#else
#define HPDL_LEAVING ...
#endif

inline void hpdl_close_first(const volatile void * /*object*/) { hpdl_close(); }

// A last parameter of type `int` marks the overload that is tried before the one with `long`.
namespace hpdl {

/// Nothing throws it. The runtime defines its type_info, which matches any exception that leaves a shared
/// construct.
struct __attribute__((__visibility__("default"))) Leaving {
  virtual ~Leaving();
};

struct CloseGuard {
  ~CloseGuard() { hpdl_close(); }
};

// Counted loops. `first % 2` picks the integers.

template <class T, class Bound>
auto trips(T first, int test, Bound bound, long step, const char *file, int line, int)
    -> decltype(first % 2, 0L) {
  using Common = decltype(first + bound);
  const long double top = T(-1) > 0 ? static_cast<long double>(T(-1)) : static_cast<long double>(Common(-1));
  return hpdl_trips(Common(first), test, Common(bound), step, top, file, line);
}

template <class T, class Bound>
long trips(const T &first, int test, const Bound &bound, long step, const char *file, int line, long) {
  return hpdl_trips(0, test, bound - first, step, -1, file, line);
}

template <class T> auto advance(T first, long step, long count, int) -> decltype(first % 2, T()) {
  return T(static_cast<unsigned long>(first) + static_cast<unsigned long>(step) * count);
}

template <class T> T advance(T first, long step, long count, long) {
  first += step * count;
  return first;
}

template <class T> auto stepsEvenly(T first, long step, long count, int) -> decltype(first % 2, true) {
  return count <= 1 || (step > 0) == (first < hpdl::advance(first, step, count - 1, 0));
}

template <class T> bool stepsEvenly(const T &, long, long, long) { return true; }

// Range-for: the same three ways to find an iterator that the language has.

template <class T, unsigned long size> T *beginOf(T (&array)[size], int) { return array; }
template <class T, unsigned long size> T *endOf(T (&array)[size], int) { return array + size; }
template <class Range> auto beginOf(Range &range, int) -> decltype(range.begin()) { return range.begin(); }
template <class Range> auto endOf(Range &range, int) -> decltype(range.end()) { return range.end(); }
template <class Range> auto beginOf(Range &range, long) -> decltype(begin(range)) { return begin(range); }
template <class Range> auto endOf(Range &range, long) -> decltype(end(range)) { return end(range); }

template <class Iterator> struct Slice {
  Iterator first, last;
  Iterator begin() const { return first; }
  Iterator end() const { return last; }
};

template <class Iterator> Slice<Iterator> slice(const Iterator &first, long from, long to) {
  return {hpdl::advance(first, 1, from, 0L), hpdl::advance(first, 1, to, 0L)};
}

// The code for one instantiation of a template is compiled in all of them. Where a name has another kind of
// type, these give something that is never used. Scalars go by value, so that no constant needs an address.

template <class T> struct IsScalar {
  static const bool value = !__is_class(T) && !__is_union(T);
};
template <class T> struct IsPlain {
  static const bool value = __is_trivially_copyable(T);
};
template <bool holds, class T> struct EnableIf {};
template <class T> struct EnableIf<true, T> {
  using Type = T;
};

template <class T> auto asInteger(T value, int) -> decltype(static_cast<long>(value)) {
  return static_cast<long>(value);
}
template <class T> long asInteger(T /*value*/, long) { return 0; }
template <class T> typename EnableIf<IsScalar<T>::value, long>::Type integer(T value) {
  return hpdl::asInteger(value, 0);
}
template <class T> typename EnableIf<!IsScalar<T>::value, long>::Type integer(const T & /*value*/) {
  return 0;
}

inline const volatile void *asPointer(const volatile void *value) { return value; }
inline const volatile void *asPointer(...) { return nullptr; }
template <class T> typename EnableIf<IsScalar<T>::value, const volatile void *>::Type pointer(T value) {
  return hpdl::asPointer(value);
}
template <class T>
typename EnableIf<!IsScalar<T>::value, const volatile void *>::Type pointer(const T & /*value*/) {
  return nullptr;
}

inline const char &noElement() {
  static const char none = 0;
  return none;
}

/// Names one element of a parameter pack.
template <unsigned index> struct Element {
  static const char &of() { return hpdl::noElement(); }
  template <class First, class... Rest>
  static auto of(First & /*first*/, Rest &...rest) -> decltype(Element<index - 1>::of(rest...)) {
    return Element<index - 1>::of(rest...);
  }
};
template <> struct Element<0> {
  static const char &of() { return hpdl::noElement(); }
  template <class First, class... Rest> static First &of(First &first, Rest &.../*rest*/) { return first; }
};

template <class T> struct BytesFor {
  alignas(T) unsigned char bytes[sizeof(T)];
};

/// It is always inlined, so that neither address escapes.
template <class Target, class Value>
__attribute__((always_inline)) inline void assign(Target &target, Value &value) {
  __builtin_memcpy(const_cast<void *>(HPDL_ADDRESS(target)), const_cast<const void *>(HPDL_ADDRESS(value)),
                   sizeof target);
}

// Strings and vectors that a `single` may resize.

struct Buffer {
  const void *data;
  unsigned long capacity;
};
struct NoBuffer {};

template <class Container>
auto bufferOf(Container &container, int)
    -> decltype(container.reserve(0), Buffer{container.data(), container.capacity()}) {
  return {container.data(), container.capacity()};
}
template <class Other> NoBuffer bufferOf(Other & /*other*/, long) { return {}; }

/// Gives every rank the contents that rank 0 has. If rank 0 moved to another buffer, every rank moves to a
/// fresh one of that capacity, so that their allocations stay alike.
template <class Container>
typename EnableIf<IsPlain<typename Container::value_type>::value, void>::Type
shareContents(Container &container, const Buffer &before, int) {
  struct {
    unsigned long size, capacity, moved;
  } state = {container.size(), container.capacity(),
             container.data() != before.data || container.capacity() != before.capacity};
  hpdl_share(&state, sizeof state);
  // The element type may have no default constructor.
  using Value = typename Container::value_type;
  const BytesFor<Value> zero = {};
  const Value &filler = *reinterpret_cast<const Value *>(zero.bytes);
  if (state.moved) {
    Container fresh(container.get_allocator());
    fresh.reserve(state.capacity);
    if (hpdl_ran_single()) fresh.assign(container.begin(), container.end());
    container.swap(fresh);
    hpdl_replace_begin(before.data);
  }
  hpdl_replace_end();
  container.resize(state.size, filler);
  if (state.size > 0) hpdl_share(&container[0], state.size * sizeof(Value));
}
template <class Other, class Before> void shareContents(Other & /*other*/, const Before & /*before*/, long) {}

template <class Container, class Before>
void share(const hpdl_loop &loop, Container &container, const Before &before) {
  if (loop.shared) hpdl::shareContents(container, before, 0);
}

/// `true ? lambda : Sized<n>()` is the lambda, and checks that the closure has the size that hpdlc saw.
template <unsigned long size> struct Sized {
  template <class Closure> operator Closure() const {
    static_assert(sizeof(Closure) == size,
                  "hpdlc and this compiler lay out the lambda's captures differently");
    __builtin_unreachable();
  }
};

} // namespace hpdl
