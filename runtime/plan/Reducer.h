// Carries out a plan's reductions on this rank's memory.
#pragma once

#include "plan/Plan.h"

namespace hpdl {

/// The ranks' contributions are merged in pairs, as by Communicator::allreduce, and every rank gets the same
/// bits.
class Reducer {
public:
  /// `reductions` must outlive it. One reducer serves any number of runs of its loop.
  Reducer(const Reductions &reductions, int rank);

  void start();
  /// `first` is the number of the chunk's first iteration, in the serial order.
  void beforeChunk(Int first);
  void afterChunk(Int first);
  /// Whether beforeChunk does anything. It may step a floating-point value out of the normal range.
  bool preparesChunks() const { return !extrema_.empty() || !running_.empty(); }
  /// The same size on every rank. In a loop that is in doubt, it also says why this rank would undo the loop.
  std::span<std::byte> contribution(Reason failure = Reason::None);
  /// Merges the contribution of some ranks into that of the ranks just below them.
  void merge(std::span<std::byte> lower, std::span<const std::byte> higher) const;
  static void addFailure(std::span<std::byte> contribution, Reason failure);
  /// `all` is the merged contribution of every rank. Returns one of their failures.
  Reason finish(std::span<const std::byte> all);

private:
  /// An extreme or a last index. Its record is its value, its companions, the chunk that set them, and the
  /// last chunk that may have set them unseen.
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

  struct RunningIndex {
    const Reduction *item;
    Address place;
    std::uint64_t start = 0;
  };

  /// Gives each running index the value that it has before this iteration.
  void runTo(Int iteration);
  /// Returns false if a chunk that came after the winner may have tied with it unseen.
  static bool finishExtremum(const Extremum &extremum, const std::byte *entry);
  static void mergeExtremum(const Extremum &extremum, std::byte *winner, const std::byte *other);
  void mergeFold(const Fold &fold, std::byte *lower, const std::byte *higher) const;

  const Reductions &reductions_;
  int rank_;
  std::vector<Extremum> extrema_;
  std::vector<Fold> folds_;
  std::vector<RunningIndex> running_;
  Int lastValuesOffset_ = 0;
  std::vector<std::byte> record_, initial_;
};

} // namespace hpdl
