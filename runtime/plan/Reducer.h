// Carries out a plan's reductions on this rank's memory.
#pragma once

#include "plan/Plan.h"

namespace hpdl {

/// Every rank folds the same contributions in the same order, and so gets the same bits.
class Reducer {
public:
  /// `reductions` must outlive it. One reducer serves any number of runs of its loop.
  Reducer(const Reductions &reductions, int rank);

  void start();
  /// `first` is the number of the chunk's first iteration.
  void beforeChunk(Int first);
  void afterChunk(Int first);
  /// The same size on every rank.
  std::span<const std::byte> contribution();
  /// `all` holds every rank's contribution, in rank order.
  void finish(std::span<const std::byte> all);

private:
  /// An extreme or a last index. Its record is its value, its companions and the chunk that set them.
  struct Extremum {
    const Reduction *item;
    std::vector<Run> places;
    Int offset, size;
    std::array<std::byte, 2 * sizeof(long double)> startValue;
    /// A write may leave the value as it was, and then shows only in the companions.
    bool blind;
  };
  struct Fold {
    const Reduction *item;
    std::vector<Run> places;
    Int offset, size;
  };

  void finishExtremum(const Extremum &extremum, std::span<const std::byte> all);
  void finishFold(const Fold &fold, std::span<const std::byte> all);

  const Reductions &reductions_;
  int rank_;
  std::vector<Extremum> extrema_;
  std::vector<Fold> folds_;
  Int lastValuesOffset_ = 0;
  std::vector<std::byte> record_, initial_;
};

} // namespace hpdl
