// The code around remote calls. The runtime foresees a loop's calls in a copy of the process, and checks each
// against the real one, so nothing here has to prove that code repeatable. It only helps the two to match.
#pragma once

#include "dependence/Roles.h"
#include "sites/Scope.h"

namespace hpdlc {

/// Completes the site of an `independent` loop whose iteration has been run, if that may make remote calls.
void planFarm(const Scope &scope, const Interpreter &iteration, const std::vector<Role> &roles,
              DirectiveSite &site);

/// If the scope's function may make remote calls: finds its unset memory, and warns of its loops that make
/// them with no directive.
void reviewRemoteCaller(const Scope &scope);

} // namespace hpdlc
