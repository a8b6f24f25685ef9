// From a footprint's name for a type to the C++ type.
#pragma once

#include "base/Ir.h"

#include <complex>
#include <cstring>

namespace hpdl {

inline constexpr Int pointerSize = sizeof(void *);

#ifdef __SIZEOF_FLOAT128__
using Quad = __float128;
#else
using Quad = long double;
#endif

/// Whether the standard library orders it and knows its limits. Other types only have sums and products.
template <class T>
constexpr bool isReal =
    std::is_same_v<T, long double> || (std::is_arithmetic_v<T> && !std::is_same_v<T, Quad>);

/// Calls `visit` with a zero of the type.
template <class Visit> auto withType(Type type, Visit visit) {
  switch (type) {
  case Type::I8: return visit(std::int8_t{});
  case Type::I16: return visit(std::int16_t{});
  case Type::I32: return visit(std::int32_t{});
  case Type::I64: return visit(std::int64_t{});
  case Type::U8:
  case Type::Bool: return visit(std::uint8_t{});
  case Type::U16: return visit(std::uint16_t{});
  case Type::U32: return visit(std::uint32_t{});
  case Type::U64: return visit(std::uint64_t{});
  case Type::I128: return visit(__int128_t{});
  case Type::U128: return visit(__uint128_t{});
  case Type::F32: return visit(0.0F);
  case Type::F64: return visit(0.0);
  case Type::F80: return visit(0.0L);
  case Type::F128: return visit(Quad{});
  case Type::C32: return visit(std::complex<float>{});
  case Type::C64: return visit(std::complex<double>{});
  case Type::C80: break;
  }
  return visit(std::complex<long double>{});
}

inline bool isInteger(Type type) { return type <= Type::U128; }
inline bool isComplex(Type type) { return type >= Type::C32; }

template <class T> T loadAs(const void *from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T> void storeAs(void *to, T value) { std::memcpy(to, &value, sizeof value); }

} // namespace hpdl
