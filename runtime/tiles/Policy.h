// Whether a batch pays, and how deep and high its tiles are.
#pragma once

#include "base/Place.h"
#include "tiles/Wavefront.h"

namespace hpdl::tiles::policy {

/// These give the same answers on every rank.
bool enabled();
bool wantsAnotherStep(const Wavefront &wavefront, int steps);
/// Why these steps should not be a batch, or else nothing. `more` is whether the loop goes on after them.
std::string objection(const Wavefront &wavefront, int steps, bool more);
/// The iterations that each sweep runs in one pass.
Int height(const Wavefront &wavefront);

/// Collective.
std::string objectionOfAnyRank(const std::optional<Batch> &batch);

/// With HPDL_TILES_EXPLAIN, rank 0 prints each different decision once.
void explain(Place place, const std::string &decision);

} // namespace hpdl::tiles::policy
