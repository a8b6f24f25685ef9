// Turns directives into statements, so that Sema checks their expressions and templates instantiate them:
//
//     if (0) { (object); +(integer); ... } else GOVERNED
//
// The `if` has the location of the directive's name. GOVERNED is `;` for a standalone directive, and a block
// for `begin` and `end`. Operands that may name a loop's variables stand in a second such statement around
// the loop's body, whose `if` has the location of the pragma's introducer. `if (0)` is used, not `sizeof`,
// so that lambdas capture what the operands name and the functions that they call are instantiated.
//
// The marker of a `proxy` is the body of a function that follows the declaration. That function has the same
// parameters, and the location of the declared name.
#pragma once

#include "directives/Source.h"

#include <set>

namespace hpdlc {

/// The tokens for the parser. Reports misplaced directives. The `begin` directives at the token indices in
/// `dropped`, and their ends, get no marker.
std::vector<clang::Token> insertMarkers(const Source &source, const std::set<size_t> &dropped,
                                        clang::Preprocessor &preprocessor);

} // namespace hpdlc
