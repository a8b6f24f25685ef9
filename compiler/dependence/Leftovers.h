// Proves that the iterations of a loop do not read in a temporary what earlier ones have left there.
#pragma once

#include "effects/Effects.h"

namespace hpdlc {

/// The bytes at this base for which there is no proof, as writes that are the same for all iterations. They
/// may turn out to be none, or to lie outside the array, once the program runs. Nothing if they cannot.
/// `variable` is the one that lies there, or null.
std::optional<std::vector<Access>> leftoversIn(llvm::ArrayRef<Access> accesses, Sym base,
                                               const clang::VarDecl *variable);

/// Whether there is a proof that the iterations read nothing at this base that they have not set, not even
/// what was there before the loop.
bool setsAllThatItReads(llvm::ArrayRef<Access> accesses, Sym base, const clang::VarDecl *variable);

} // namespace hpdlc
