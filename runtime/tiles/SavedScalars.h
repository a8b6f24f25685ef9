// The few bytes that the plain statements of a time loop change, as they were when a batch began.
#pragma once

#include "evaluate/Evaluator.h"

namespace hpdl::tiles {

class SavedScalars {
public:
  /// Saves what the footprint writes. Returns false if that could be other bytes in a later step.
  bool save(const Footprint &footprint, std::span<const Int> arguments, Memory &memory);
  /// The arguments are those of the current call, in which temporaries may lie elsewhere.
  void restore(std::span<const Int> arguments) const;

  /// The addresses that it has saved.
  const Region &places() const { return places_; }

private:
  struct Scalar {
    /// The argument that `offset` is counted from, or -1 for an address.
    Int argument, offset;
    std::vector<std::byte> bytes;
  };
  std::vector<Scalar> scalars_;
  Region places_;
};

} // namespace hpdl::tiles
