// Whether a batch pays, and how deep and high its tiles are.
#pragma once

#include "tiles/Wavefront.h"

namespace hpdl::tiles::policy {

/// These give the same answers on every rank.
bool enabled();
bool wantsAnotherStep(const Wavefront &wavefront, int steps);
bool pays(const Wavefront &wavefront, int steps);
/// The iterations that each sweep runs in one pass.
Int height(const Wavefront &wavefront);

/// This one is a rank's own opinion.
bool suits(const Batch &batch);

} // namespace hpdl::tiles::policy
