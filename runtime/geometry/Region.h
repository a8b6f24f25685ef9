// Sets of byte offsets within one allocation.
#pragma once

#include "base/Failure.h"
#include "base/Hash.h"
#include "base/Ir.h"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace hpdl {

using ir::Int;

constexpr Int floorDiv(Int a, Int positive) { return a / positive - (a % positive < 0 ? 1 : 0); }
constexpr Int ceilDiv(Int a, Int positive) { return a / positive + (a % positive > 0 ? 1 : 0); }
constexpr Int floorMod(Int a, Int positive) { return a % positive + (a % positive < 0 ? positive : 0); }

/// begin <= x < end
struct Run {
  Int begin = 0, end = 0;

  bool empty() const { return begin >= end; }
  Int size() const { return empty() ? 0 : end - begin; }
  bool holds(Int x) const { return begin <= x && x < end; }
  Run operator&(Run other) const { return {std::max(begin, other.begin), std::min(end, other.end)}; }
  /// The shortest run that holds both.
  Run joined(Run other) const {
    if (empty() || other.empty()) return empty() ? other : *this;
    return {std::min(begin, other.begin), std::max(end, other.end)};
  }
  bool operator==(const Run &) const = default;
};

/// Its runs are sorted, are not empty and do not touch, so equal sets compare equal.
class Region {
public:
  Region() = default;
  explicit Region(Run run) { append(run); }
  /// The runs may overlap, and come in any order.
  explicit Region(std::vector<Run> runs);

  /// `run` must not begin before the last one does.
  void append(Run run);

  const std::vector<Run> &runs() const { return runs_; }
  bool empty() const { return runs_.empty(); }
  Int bytes() const;
  Run hull() const { return empty() ? Run{} : Run{runs_.front().begin, runs_.back().end}; }
  bool overlaps(Run run) const;
  bool overlaps(const Region &other) const { return !(*this & other).empty(); }
  bool covers(const Region &other) const { return (other - *this).empty(); }
  std::uint64_t hash() const;
  Region shifted(Int by) const;

  Region operator|(const Region &other) const;
  Region operator&(const Region &other) const;
  Region operator-(const Region &other) const;
  Region &operator|=(const Region &other) { return other.empty() ? *this : *this = *this | other; }
  Region &operator-=(const Region &other) { return other.empty() ? *this : *this = *this - other; }
  bool operator==(const Region &) const = default;

private:
  std::vector<Run> runs_;
};

} // namespace hpdl
