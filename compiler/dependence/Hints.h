// Clauses to suggest. A hint compiles at its directive, and leaves out nothing that hpdlc knows to be needed.
#pragma once

#include "effects/Interpreter.h"

namespace hpdlc {

/// `private` for what this writes. Empty if that cannot be named, or if later code is seen to use it.
Hint suggestPrivate(const Interpreter &interpreter, const Directive &directive, const Access &write);
/// A clause with this name for all that an unseen call is given. Empty if some of that cannot be named, or if
/// the callee is a library's, which may keep state that no clause can name.
Hint suggestSections(const Interpreter &interpreter, const std::string &clause, const Obstacle &call);
/// For an unseen call under a directive that has no `writes`.
Refusal refusalForUnseen(const Interpreter &interpreter, const Obstacle &call);

} // namespace hpdlc
