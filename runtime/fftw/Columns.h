// Transforms of neighbouring columns, which a loop asks for one at a time, and which run several at a time.
// docs/internals/transforms.md explains it.
#pragma once

#include "fftw/Problem.h"
#include "fftw/Scratch.h"

#include <optional>

namespace hpdl::fftw {

/// A plan for one column, as it would be if the array had only a few.
class Columns {
public:
  /// Nothing unless the problem is one line, whose elements lie far apart.
  static std::optional<Columns> of(const Problem &problem);

  /// Returns false if FFTW has no plan.
  bool plan(unsigned flags);
  void destroyPlans();
  /// Whether FFTW has put the two plans together from the same steps, so that they round alike.
  bool roundsLike(void *other) const;

  /// Whether the column at `next` can join `count` that start at `first`.
  bool continues(Ends first, Int count, Ends next) const;
  Int scratchBytes() const;
  void run(Ends first, Int count, std::byte *scratch) const;

private:
  explicit Columns(const Problem &problem);
  /// In scratch memory, with the alignment of these arrays.
  Ends placesFor(Ends arrays, std::byte *scratch) const;

  Problem wide_, narrow_;
  Int mostColumns_;
  void *plan_ = nullptr;
};

/// While it lives, this thread may put off the transforms whose arrays lie at these addresses, which nothing
/// else touches. They keep their order.
class ColumnQueue {
public:
  explicit ColumnQueue(const Region &addresses);
  ~ColumnQueue();
  ColumnQueue(const ColumnQueue &) = delete;
  ColumnQueue &operator=(const ColumnQueue &) = delete;

  /// Null if there is none.
  static ColumnQueue *current();
  /// Returns false if the caller must run the transform itself. No earlier one is then left.
  bool add(const Columns *columns, Ends arrays);
  void flush();

private:
  const Region &addresses_;
  const Columns *columns_ = nullptr;
  Ends first_{};
  Int count_ = 0;
  std::optional<Scratch> scratch_;
};

} // namespace hpdl::fftw
