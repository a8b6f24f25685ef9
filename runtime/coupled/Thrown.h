// An exception on its way from a served function to its caller.
#pragma once

#include <string>
#include <tuple>

namespace hpdl::coupled {

struct Thrown {
  /// In a handler. The exception as bytes, which are never empty.
  static std::string current();

  explicit Thrown(const std::string &bytes);

  /// Whether `raise` throws an object of the same type, or at least of a standard base of that.
  bool isExact() const { return isExact_; }
  bool canBeRaised() const { return row_ >= 0; }
  /// The name of its type.
  const std::string &type() const { return type_; }
  [[noreturn]] void raise() const;

  auto fields() { return std::tie(row_, isExact_, type_, value_); }

private:
  Thrown() = default;

  int row_ = -1;
  bool isExact_ = false;
  std::string type_, value_;
};

} // namespace hpdl::coupled
