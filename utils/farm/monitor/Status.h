// The output of `status`.
#pragma once

#include "workspace/Workspace.h"

namespace hpdl::farm {

std::string statusText(Workspace &workspace);
/// With a span, it also has that much history.
std::string statusJson(Workspace &workspace, std::optional<Milliseconds> span = std::nullopt);

} // namespace hpdl::farm
