// The names by which the program reaches its allocations. They are kept only while observe::active().
#pragma once

#include "base/Observer.h"
#include "plan/Plan.h"

namespace hpdl {

/// The name that the allocation had in the last footprint that reached it.
observe::Name nameAt(Address address);
/// Those of all the arrays whose changes travel in one buffer.
observe::Name nameOfMerged(std::span<const Merge> merges);

} // namespace hpdl
