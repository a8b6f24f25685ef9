// Strings and vectors that iterations or tasks resize. The interpreter records a write of the whole
// container, and from then on treats its elements as the code's own memory: they travel with it.
#pragma once

#include "effects/Effects.h"

namespace hpdlc {

/// A container that the code resizes.
struct Resized {
  /// The first call that resizes it.
  Access access;
  /// Every use of it or of its elements, as a write of the container under that use's conditions.
  std::vector<Access> uses;
  /// The code always starts by replacing the contents.
  bool setFirst = false;
};

/// Takes the containers and their elements out of the accesses. What the others load from them becomes
/// unknown.
std::vector<Resized> takeContainers(std::vector<Access> &accesses);

/// The read of the pointer that an access goes through, if that pointer is loaded.
std::optional<Access> pointerReadOf(const Access &access);

} // namespace hpdlc
