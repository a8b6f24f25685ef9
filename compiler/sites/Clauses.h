// The `reads` and `writes` clauses under --hpdl-check.
#pragma once

#include "sites/Scope.h"

namespace hpdlc {

/// Whether the file is being built with --hpdl-check.
bool isChecked(const clang::ASTContext &context);
/// Under --hpdl-check, lets the runtime hold unseen calls to the directive's clauses. `omitted` is what the
/// code writes although the footprint does not say so.
void offerClauses(Scope &scope, Interpreter &interpreter, const Directive &directive,
                  FootprintBuilder &builder, llvm::ArrayRef<Sym> omitted);
} // namespace hpdlc
