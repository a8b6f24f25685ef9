// Collapses the loop inside an `independent` one, of which the user has asserted nothing, where its
// iterations are seen not to meet either.
#pragma once

#include "dependence/Roles.h"
#include "sites/LoopNest.h"

namespace hpdlc {

/// Whether the directive and the syntax leave room for it.
bool mayCollapse(const Scope &scope, const Directive &directive);

/// Whether it stands before exactly three loops, each the whole body of the one around it.
bool sweepsPlanes(const Directive &directive);

/// Whether time tiles could cut the planes of such a nest into strips, once it is collapsed.
bool fitsStrips(const ir::Footprint &footprint);

/// Whether the roles hold for both loops without an assertion. What aliases could spoil is marked for the
/// runtime to check.
bool proveInnerLoop(const Interpreter &interpreter, const Directive &directive, const Effects &effects,
                    const LoopNest &nest, std::vector<Role> &roles);

} // namespace hpdlc
