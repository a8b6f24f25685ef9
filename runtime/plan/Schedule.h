// Who runs which iterations.
#pragma once

#include "evaluate/Evaluator.h"
#include "geometry/Distribution.h"

namespace hpdl {

/// Iteration numbers of each collapsed loop.
using Chunk = std::array<Run, maxCollapse>;

/// The number of the chunk's first iteration, in the serial order.
inline Int firstOf(const Chunk &chunk, const Counts &counts) {
  return (chunk[0].begin * counts[1] + chunk[1].begin) * counts[2] + chunk[2].begin;
}

class Schedule {
public:
  virtual ~Schedule() = default;

  /// Every iteration that a rank may run.
  virtual std::vector<Iterations> iterationsOf(int rank) const = 0;
  /// Holds those of all ranks from `first` to `last`. Nothing if they run none.
  virtual std::optional<Iterations> hullOf(int first, int last) const = 0;
  /// Results are combined in the order of this number: the rank's first iteration, or noHigh if it has none.
  virtual Int orderOf(int rank) const = 0;
  /// The ranks that run the first iteration and the last.
  virtual int firstRank() const = 0;
  virtual int lastRank() const = 0;
  /// Moves to the rank's next chunk, or from an empty one to its first. Returns false when there is none.
  virtual bool advance(int rank, Chunk &chunk) const = 0;
};

using Distributions = std::array<Distribution, maxCollapse>;

/// Fixed before the loop starts. The parts of the distributions multiply to the number of ranks, or are all
/// 1: then rank 0 runs everything.
class StaticSchedule final : public Schedule {
public:
  explicit StaticSchedule(const Distributions &distributions) : distributions_(distributions) {}

  std::vector<Iterations> iterationsOf(int rank) const override;
  std::optional<Iterations> hullOf(int first, int last) const override;
  Int orderOf(int rank) const override;
  int firstRank() const override;
  int lastRank() const override;
  bool advance(int rank, Chunk &chunk) const override;

private:
  int ranksUsed() const {
    return distributions_[0].parts * distributions_[1].parts * distributions_[2].parts;
  }

  Distributions distributions_;
};

/// The iterations of the outermost loop that each rank may run, or has run. Collapsed loops go whole.
class ListedSchedule final : public Schedule {
public:
  ListedSchedule(const Counts &counts, std::vector<Region> byRank)
      : counts_(counts), byRank_(std::move(byRank)) {}

  std::vector<Iterations> iterationsOf(int rank) const override;
  std::optional<Iterations> hullOf(int first, int last) const override;
  Int orderOf(int rank) const override;
  int firstRank() const override;
  int lastRank() const override;
  bool advance(int rank, Chunk &chunk) const override;

private:
  Counts counts_;
  std::vector<Region> byRank_;
};

/// The iterations whose outermost number lies in `outer`.
Iterations iterationsIn(Run outer, const Counts &counts);
inline Iterations allIterations(const Counts &counts) { return iterationsIn({0, counts[0]}, counts); }

} // namespace hpdl
