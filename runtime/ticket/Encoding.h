// Plain records as bytes, for sockets and for the workspace. A record lists its members in `fields()`.
#pragma once

#include "comm/Packing.h"

#include <tuple>
#include <vector>

namespace hpdl::ticket {
namespace encoding {

template <class T> void write(Writer &out, const T &value) {
  if constexpr (std::is_same_v<T, std::string>) {
    out.putBytes(value);
  } else if constexpr (std::is_scalar_v<T>) {
    out.putSmall(static_cast<std::int64_t>(value));
  } else if constexpr (requires { value.size(); }) {
    out.putSmall(std::ssize(value));
    for (const auto &element : value) write(out, element);
  } else {
    std::apply([&](const auto &...field) { (write(out, field), ...); }, const_cast<T &>(value).fields());
  }
}

template <class T> void read(Reader &in, T &value) {
  if constexpr (std::is_same_v<T, std::string>) {
    value = in.getBytes();
  } else if constexpr (std::is_scalar_v<T>) {
    value = static_cast<T>(in.getSmall());
  } else if constexpr (requires { value.size(); }) {
    value.resize(in.getSmall());
    for (auto &element : value) read(in, element);
  } else {
    std::apply([&](auto &...field) { ((in.atEnd() ? void() : read(in, field)), ...); }, value.fields());
  }
}

} // namespace encoding

template <class T> std::string encode(const T &value) {
  Writer out;
  encoding::write(out, value);
  return std::move(out.bytes);
}

/// The fields for which no bytes are left have their default values.
template <class T> T decode(std::string_view bytes) {
  T value{};
  Reader in(bytes);
  encoding::read(in, value);
  return value;
}

} // namespace hpdl::ticket
