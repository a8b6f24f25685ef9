#include "coupled/Thrown.h"

#include "base/Failure.h"
#include "coupled/Records.h"

#include <cxxabi.h>
#include <stdexcept>

namespace hpdl::coupled {
namespace {

struct Row {
  const std::type_info &type;
  /// Empty unless a handler for this type would catch the current exception.
  std::optional<std::string> (*take)();
  void (*raise)(const std::string &);
};

template <class T> std::optional<std::string> take() {
  try {
    throw;
  } catch (const T &thrown) {
    if constexpr (std::is_arithmetic_v<T>)
      return std::string(reinterpret_cast<const char *>(&thrown), sizeof thrown);
    else if constexpr (std::is_base_of_v<std::exception, T>)
      return thrown.what();
    else
      return thrown;
  } catch (...) {
    return std::nullopt;
  }
}

/// For the classes whose constructors take no message.
template <class Base> struct WithMessage : Base {
  explicit WithMessage(std::string text) : message(std::move(text)) {}
  const char *what() const noexcept override { return message.c_str(); }
  std::string message;
};

template <class T> void raise(const std::string &value) {
  if constexpr (std::is_arithmetic_v<T>)
    throw Reader(value).get<T>();
  else if constexpr (std::is_pointer_v<T>)
    throw(new std::string(value))->c_str();
  else if constexpr (std::is_constructible_v<T, std::string>)
    throw T(value);
  else if (value == T().what())
    throw T();
  else
    throw WithMessage<T>(value);
}

template <class... Types> std::span<const Row> rowsFor() {
  static const Row rows[] = {{typeid(Types), take<Types>, raise<Types>}...};
  return rows;
}

/// A class comes before its bases.
std::span<const Row> rows() {
  return rowsFor<std::invalid_argument, std::domain_error, std::length_error, std::out_of_range,
                 std::logic_error, std::range_error, std::overflow_error, std::underflow_error,
                 std::runtime_error, std::bad_array_new_length, std::bad_alloc, std::bad_cast, std::exception,
                 std::string, const char *, int, unsigned, long, unsigned long, float, double, char, bool>();
}

} // namespace

std::string Thrown::current() {
  Thrown thrown;
  const std::type_info &type = *abi::__cxa_current_exception_type();
  const std::unique_ptr<char, void (*)(void *)> name(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
  thrown.type_ = name ? name.get() : type.name();
  for (int row = 0; row < std::ssize(rows()) && thrown.row_ < 0; row++)
    if (std::optional<std::string> value = rows()[row].take()) {
      thrown.row_ = row;
      thrown.isExact_ = type == rows()[row].type;
      thrown.value_ = std::move(*value);
    }
  return encode(thrown);
}

Thrown::Thrown(const std::string &bytes) {
  Reader in(bytes);
  ticket::encoding::read(in, *this);
}

void Thrown::raise() const {
  rows()[row_].raise(value_);
  failInternally("the exception is thrown");
}

} // namespace hpdl::coupled
