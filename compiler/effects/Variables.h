// The interpreter's view of variables: whose they are, how large, and how generated code can name them.
#pragma once

#include "effects/Machine.h"

namespace hpdlc {

Value addressOf(Machine &m, const clang::ValueDecl *decl, const clang::Expr *source);
Sym loopValue(Machine &m, FootprintArgument::LoopValue which, unsigned depth, clang::QualType type);
Sym sizeOf(Machine &m, clang::QualType type);
/// Evaluates the lengths of a variable-length array type, where the code declares it.
void learnSizes(Machine &m, clang::QualType type);

} // namespace hpdlc
