// What the serial program has once, and each of two coupled programs could have for itself.
#pragma once

#include "basic/Request.h"
#include "program/Linkage.h"

namespace hpdlc {

/// What these functions and the constructors of statics reach, in the words of <hpdl/coupled.h>.
std::vector<std::string> stateOf(llvm::ArrayRef<const clang::FunctionDecl *> roots, Linkage &linkage,
                                 llvm::ArrayRef<UnseenVariable> unseen);

} // namespace hpdlc
