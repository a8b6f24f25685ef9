// The part of a shared loop's policy that deals with a Search: the place of an extreme, kept without its
// value.
#pragma once

#include "sites/LoopNest.h"

namespace hpdlc {

/// Whether generated code can evaluate, outside the loop's body, an expression that stands in it.
bool canRepeatKeys(const Directive &directive, const clang::FunctionDecl *function);

/// Nothing if the keys stay as they are while the loop runs, so that ranks can compare what they have found.
std::optional<Refusal> checkSearches(const Effects &effects, const LoopNest &nest);

} // namespace hpdlc
