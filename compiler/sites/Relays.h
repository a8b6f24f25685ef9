// A plain loop that reads arrays and changes only variables, as a checksum or a search does, can be a relay:
// the ranks run their parts one after another, and hand the variables on.
#pragma once

#include "program/Linkage.h"
#include "sites/Scope.h"

namespace hpdlc {

/// What stands in for a directive on a plain loop. It has no marker.
Directive impliedBy(const clang::Stmt &loop);

/// The site is translated if the loop can be a relay.
DirectiveSite analyseRelay(Scope &scope, const Directive &implied);

/// Makes functions aware that have no directives but such a loop, if only declared statements call them.
void enterFunctionsWithRelays(Linkage &linkage, const Models &models);

} // namespace hpdlc
