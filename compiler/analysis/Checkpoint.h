// From a `checkpoint` to a description of what its time loop changes.
#pragma once

#include "analysis/Site.h"

namespace hpdl {

/// The site's footprint has the lines of the description. Its first argument is the value of `every`, and the
/// rest are those of the description's roots.
DirectiveSite analyseCheckpoint(Scope &scope, const Directive &directive);

} // namespace hpdl
