// Plain records as MessagePack, which unlike JSON takes file names and sources in any encoding. A record
// lists its members in `fields()`.
#pragma once

#include <llvm/BinaryFormat/MsgPackReader.h>
#include <llvm/BinaryFormat/MsgPackWriter.h>
#include <llvm/Support/raw_ostream.h>

#include <map>
#include <optional>
#include <vector>

namespace hpdlc {
namespace packing {

template <class T> void write(llvm::msgpack::Writer &out, T &value) {
  if constexpr (std::is_convertible_v<T, llvm::StringRef>) {
    out.write(llvm::StringRef(value));
  } else if constexpr (std::is_scalar_v<T>) {
    out.write(static_cast<std::uint64_t>(value));
  } else if constexpr (requires { value.fields(); }) {
    std::apply([&](auto &...field) { (write(out, field), ...); }, value.fields());
  } else if constexpr (requires { value.first; }) {
    write(out, value.first);
    write(out, value.second);
  } else {
    out.write(static_cast<std::uint64_t>(value.size()));
    for (auto &element : value) write(out, element);
  }
}

template <class T> bool read(llvm::msgpack::Reader &in, T &value) {
  if constexpr (requires { value.fields(); }) {
    return std::apply([&](auto &...field) { return (read(in, field) && ...); }, value.fields());
  } else {
    constexpr bool isText = std::is_same_v<T, std::string>;
    llvm::msgpack::Object object;
    if (!llvm::expectedToOptional(in.read(object)).value_or(false) ||
        (object.Kind == llvm::msgpack::Type::String) != isText)
      return false;
    if constexpr (isText) {
      value = object.Raw;
    } else if constexpr (std::is_scalar_v<T>) {
      value = static_cast<T>(object.UInt);
    } else if constexpr (requires { typename T::key_type; }) {
      for (typename T::key_type key; value.size() < object.UInt;)
        if (!read(in, key) || !read(in, value[key])) return false;
    } else {
      while (value.size() < object.UInt)
        if (!read(in, value.emplace_back())) return false;
    }
    return true;
  }
}

} // namespace packing

template <class T> std::string pack(T &value) {
  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  llvm::msgpack::Writer out(stream);
  packing::write(out, value);
  return bytes;
}

template <class T> std::optional<T> unpack(llvm::StringRef bytes) {
  llvm::msgpack::Reader in(bytes);
  T value;
  return packing::read(in, value) ? std::optional(std::move(value)) : std::nullopt;
}

} // namespace hpdlc
