// Sets of integers as unions of strided boxes, and arithmetic whose result includes every true value.
#pragma once

#include "geometry/Region.h"

#include <array>
#include <limits>
#include <optional>
#include <span>
#include <utility>

namespace hpdl {

inline constexpr Int noLow = std::numeric_limits<Int>::min(), noHigh = std::numeric_limits<Int>::max();

/// base + the sum of stride * [0, count) over the axes + any multiple of openStride on the open sides.
struct Box {
  struct Axis {
    Int stride, count;
  };
  static constexpr int maxAxes = 6;

  Int base = 0;
  /// The axes in use have rising, positive strides and counts above 1.
  int depth = 0;
  std::array<Axis, maxAxes> axis{};
  Int openStride = 0;
  bool openBelow = false, openAbove = false;

  std::span<const Axis> axes() const { return {axis.data(), static_cast<std::size_t>(depth)}; }
  bool open() const { return openBelow || openAbove; }
  /// The distance from the first value to the last, leaving out the open sides.
  Int span() const;
  Int low() const { return openBelow ? noLow : base; }
  Int high() const { return openAbove ? noHigh : base + span(); }
  /// Divides the difference of any two values; 0 if there is only one.
  Int lattice() const;
  /// Adds stride * [0, count), for any stride. Returns false, and spoils the box, if that does not fit.
  bool extend(Int stride, Int count);
};

/// A list that needs no allocation for one box, which is what most values are.
class Boxes {
public:
  Boxes() = default;
  Boxes(const Box &box) : first_(box), hasFirst_(true) {}

  const Box *begin() const { return all_.empty() ? &first_ : all_.data(); }
  const Box *end() const { return begin() + size(); }
  std::size_t size() const { return all_.empty() ? (hasFirst_ ? 1 : 0) : all_.size(); }
  bool empty() const { return !hasFirst_; }
  const Box &operator[](std::size_t k) const { return begin()[k]; }
  void add(const Box &box) {
    if (!std::exchange(hasFirst_, true)) return void(first_ = box);
    if (all_.empty()) all_.push_back(first_);
    all_.push_back(box);
  }

private:
  Box first_;
  bool hasFirst_ = false;
  /// Empty unless there are several.
  std::vector<Box> all_;
};

struct Values {
  Boxes boxes;
  /// The code computes every one of these values.
  bool exact = true;

  static Values of(Int value) { return {{Box{.base = value}}}; }
  static Values unknown() { return between(noLow, noHigh); }
  /// Some of the values from `low` to `high` that differ from `anchor` by a multiple of `stride`.
  static Values between(Int low, Int high, Int stride = 1, Int anchor = 0);

  bool empty() const { return boxes.empty(); }
  std::optional<Int> single() const;
  Int low() const;
  Int high() const;
  Int lattice() const;
  void unite(const Values &other);
};

namespace values {

Values add(const Values &a, const Values &b);
Values subtract(const Values &a, const Values &b);
Values multiply(const Values &a, const Values &b);
Values range(const Values &first, const Values &last, const Values &step);
Values divide(const Values &a, const Values &b);
Values remainder(const Values &a, const Values &b);
Values divideUnsigned(const Values &a, const Values &b);
Values remainderUnsigned(const Values &a, const Values &b);
Values shiftRight(const Values &a, const Values &b);
Values bitAnd(const Values &a, const Values &b);
Values minimum(const Values &a, const Values &b);
Values maximum(const Values &a, const Values &b);
Values wrap(const Values &a, int bits, bool isSigned);
Values less(const Values &a, const Values &b);
Values lessUnsigned(const Values &a, const Values &b);
Values equal(const Values &a, const Values &b);
Values logicalNot(const Values &a);
Values both(const Values &a, const Values &b);

} // namespace values
} // namespace hpdl
