// The path that one rank has taken through the program.
#pragma once

#include "base/Place.h"

#include <cstdint>
#include <string_view>
#include <vector>

namespace hpdl {

class StepHistory {
public:
  /// Older steps are forgotten.
  static constexpr std::int64_t length = 8192;

  StepHistory();

  void add(Place place, std::uint64_t digest);
  std::int64_t count() const { return count_; }
  /// Of all the steps so far.
  std::uint64_t hash() const { return at(count_).hash; }

  /// The last few steps, for another rank to compare with its own. It is never empty.
  std::string note() const;
  /// Ends the job if the other rank's note shows another path than this one.
  void compare(int rank, int other, std::string_view note) const;

private:
  struct Step {
    std::uint64_t hash = 0;
    Place place;
  };

  const Step &at(std::int64_t number) const { return steps_[number & (length - 1)]; }
  std::string describe(std::int64_t number) const;

  std::int64_t count_ = 0;
  /// Steps are numbered from 1. It never moves, and its pages are touched only as it fills.
  std::vector<Step> steps_;
};

} // namespace hpdl
