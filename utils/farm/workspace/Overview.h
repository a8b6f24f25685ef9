// The state of a farm, as `status --json` and the monitor give it. docs/reference/hpdl-farm.md lists the
// fields.
#pragma once

#include "workspace/Workspace.h"

#include <nlohmann/json.hpp>

namespace hpdl::farm {

using Json = nlohmann::ordered_json;

Json overviewOf(Workspace &workspace);
/// Adds `timeline`, `rates` and the workers that have gone, for this much of the past.
void addHistory(Database &database, Milliseconds span, Json &overview);

} // namespace hpdl::farm
