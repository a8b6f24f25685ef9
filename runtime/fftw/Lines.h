// A transform of a whole array, as one-dimensional transforms of its lines, so that ranks can share it.
// docs/internals/transforms.md explains it.
#pragma once

#include "fftw/Problem.h"
#include "fftw/Scratch.h"

#include <optional>

namespace hpdl::fftw {

class Lines {
public:
  /// Transforms all the lines along one axis.
  struct Pass {
    std::size_t axis;
    End from, to;
  };
  /// Passes that keep the positions along the `split` axis apart.
  struct Phase {
    std::size_t split;
    std::vector<Pass> passes;
  };

  /// Nothing if the problem has only one line, or arrays whose lines overlap.
  static std::optional<Lines> of(const Problem &problem, int ranks);

  /// Makes the plans for the lines. Returns false, and keeps none, if FFTW cannot.
  bool plan(unsigned flags);
  void destroyPlans();

  const Pattern &patternOf(End end) const { return problem_.patterns[end]; }
  /// The outer axis that is split.
  std::size_t outerAxis() const { return outer_; }
  /// One or two. If the order is free, the first splits the outer axis or the other, as asked.
  std::vector<Phase> phases(bool outerFirst) const;
  Int countOf(const Phase &phase) const { return patternOf(phase.passes[0].from).axes[phase.split].count; }
  /// Does the phase's work for these positions.
  void run(const Phase &phase, Run positions, Ends arrays) const;

private:
  explicit Lines(Problem problem) : problem_(std::move(problem)) {}

  bool isDimension(std::size_t axis) const { return axis >= problem_.firstDimension(); }
  /// Whether the array is real on one side of it, and half of a complex one on the other.
  bool isHalved(std::size_t axis) const;
  /// One line along the axis, with no gaps.
  Problem lineAlong(std::size_t axis) const;
  /// From one such line to the next in scratch memory.
  Int pitchAlong(std::size_t axis) const;
  /// How many lines of the pass go through scratch memory together.
  Int groupOf(const Pass &pass) const;
  void run(const Pass &pass, std::size_t split, Run positions, Ends arrays, std::byte *scratch) const;

  Problem problem_;
  std::size_t outer_ = 0, inner_ = 0;
  /// By dimension: the plan for one line, from one aligned buffer to another.
  std::vector<std::pair<Transform, void *>> plans_;
};

} // namespace hpdl::fftw
