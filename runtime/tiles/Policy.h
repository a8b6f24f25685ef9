// Whether a batch pays, and how deep and high its tiles are.
#pragma once

#include "comm/Communicator.h"
#include "tiles/Wavefront.h"

namespace hpdl::tiles::policy {

/// These give the same answers on every rank.
bool enabled(int ranks);
bool wantsAnotherStep(const Wavefront &wavefront, int steps, int ranks);
/// Why these steps should not be a batch. `more` is whether the loop goes on after them.
Reason objection(const Wavefront &wavefront, int steps, bool more, int ranks);
/// The iterations that each sweep runs in one pass.
Int height(const Wavefront &wavefront);

/// Collective.
Reason objectionOfAnyRank(Communicator &comm, const std::optional<Batch> &batch);

/// With HPDL_TILES_EXPLAIN, prints each different decision once.
void explain(Place place, const std::string &decision);

} // namespace hpdl::tiles::policy
