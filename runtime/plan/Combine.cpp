#include "plan/Combine.h"

#include "evaluate/Scalar.h"

#include <cmath>
#include <limits>

namespace hpdl {
namespace {

/// Arithmetic in this type wraps around as that in T should.
template <class T> using Bits = std::conditional_t<(sizeof(T) > 8), __uint128_t, std::uint64_t>;

bool seeksGreatest(Rule rule) { return rule == Rule::Greater || rule == Rule::GreaterEqual; }

template <class T> T worstOf(Rule rule, Type type) {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::is_integral_v<T>)
    return seeksGreatest(rule) ? Limits::min() : type == Type::Bool ? T{1} : Limits::max();
  else
    return seeksGreatest(rule) ? -Limits::infinity() : Limits::infinity();
}

template <class T> T combined(Rule rule, T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    const auto x = static_cast<Bits<T>>(+a), y = static_cast<Bits<T>>(+b);
    switch (rule) {
    case Rule::Sum: return static_cast<T>(x + y);
    case Rule::Product: return static_cast<T>(x * y);
    case Rule::And: return static_cast<T>(x & y);
    case Rule::Or: return static_cast<T>(x | y);
    case Rule::Xor: return static_cast<T>(x ^ y);
    case Rule::Fmax: return std::max(a, b);
    case Rule::Fmin: return std::min(a, b);
    default: break;
    }
  } else {
    if (rule == Rule::Sum) return a + b;
    if (rule == Rule::Product) return a * b;
    if constexpr (isReal<T>)
      if (rule == Rule::Fmax || rule == Rule::Fmin)
        return rule == Rule::Fmax ? std::fmax(a, b) : std::fmin(a, b);
  }
  if constexpr (isReal<T>) switch (rule) {
    case Rule::All: return static_cast<T>(a != 0 && b != 0);
    case Rule::Any: return static_cast<T>(a != 0 || b != 0);
    case Rule::Greater: return b > a ? b : a;
    case Rule::Less: return b < a ? b : a;
    case Rule::GreaterEqual: return b >= a ? b : a;
    case Rule::LessEqual: return b <= a ? b : a;
    default: break;
    }
  return b;
}

/// What the iterations did to `twin` to make `later`, as an operand of the rule.
template <class T> T changeOf(Rule rule, T later, T twin) {
  if constexpr (std::is_integral_v<T>) {
    if (rule == Rule::Sum) return static_cast<T>(static_cast<Bits<T>>(+later) - static_cast<Bits<T>>(+twin));
    if (rule == Rule::Xor) return static_cast<T>(later ^ twin);
  } else {
    if (rule == Rule::Sum) return later - twin;
    if constexpr (std::is_floating_point_v<T>)
      // Only the sign of a zero or an infinity can change, unless it becomes a NaN.
      if (rule == Rule::Product && (twin == 0 || __builtin_isinf(twin)))
        return __builtin_isnan(later) ? later : -1;
    if (rule == Rule::Product) return twin == T{} ? T{1} : later / twin;
  }
  return later;
}

} // namespace

bool needsIdentity(Rule rule) { return rule == Rule::Sum || rule == Rule::Product || rule == Rule::Xor; }

void storeIdentity(Rule rule, Type type, std::byte *element) {
  // Adding +0.0 would turn a sum of -0.0 into +0.0.
  withType(type, [&]<class T>(T zero) {
    storeAs<T>(element, static_cast<T>(rule == Rule::Product ? T{1} : -zero));
  });
}

void combine(Rule rule, Type type, std::byte *element, const std::byte *later) {
  if (type == Type::Bool && rule == Rule::Sum) rule = Rule::Any;
  withType(type,
           [&]<class T>(T) { storeAs<T>(element, combined(rule, loadAs<T>(element), loadAs<T>(later))); });
}

void combineChange(Rule rule, Type type, std::byte *element, const std::byte *later, const std::byte *twin) {
  if (type == Type::Bool && rule == Rule::Sum) rule = Rule::Any;
  withType(type, [&]<class T>(T) {
    storeAs<T>(element,
               combined(rule, loadAs<T>(element), changeOf(rule, loadAs<T>(later), loadAs<T>(twin))));
  });
}

bool beats(Rule rule, Type type, const std::byte *a, const std::byte *b) {
  return withType(type, [&]<class T>(T) {
    if constexpr (isReal<T>)
      return seeksGreatest(rule) ? loadAs<T>(a) > loadAs<T>(b) : loadAs<T>(a) < loadAs<T>(b);
    return false;
  });
}

bool isWorst(Rule rule, Type type, const std::byte *element) {
  return withType(type, [&]<class T>(T) {
    if constexpr (isReal<T>) return loadAs<T>(element) == worstOf<T>(rule, type);
    return false;
  });
}

bool worsen(Rule rule, Type type, std::byte *element) {
  if (isWorst(rule, type, element)) return false;
  withType(type, [&]<class T>(T) {
    const T value = loadAs<T>(element);
    if constexpr (std::is_integral_v<T>) {
      storeAs<T>(element, static_cast<T>(seeksGreatest(rule) ? value - 1 : value + 1));
    } else if constexpr (isReal<T>) {
      if (!std::isnan(value)) storeAs<T>(element, std::nextafter(value, worstOf<T>(rule, type)));
    }
  });
  return true;
}

void storeNonIndex(Type type, std::byte *element, Int index) {
  withType(type, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>)
      storeAs<T>(element, static_cast<T>(index));
    else
      storeAs<T>(element, std::numeric_limits<T>::quiet_NaN());
  });
}

bool sameValue(Type type, const std::byte *a, const std::byte *b) {
  constexpr std::size_t extendedBytes =
      std::numeric_limits<long double>::digits == 64 ? 10 : sizeof(long double);
  if (type == Type::C80)
    return sameValue(Type::F80, a, b) &&
           sameValue(Type::F80, a + sizeof(long double), b + sizeof(long double));
  return std::memcmp(a, b, type == Type::F80 ? extendedBytes : sizeOf(type)) == 0;
}

} // namespace hpdl
