// The `reads` and `writes` clauses: suggesting them, and having them checked.
#pragma once

#include "sites/Scope.h"

namespace hpdlc {

/// Whether the file is being built with --hpdl-check.
bool isChecked(const clang::ASTContext &context);
/// Under --hpdl-check, lets the runtime hold unseen calls to the directive's clauses. `omitted` is what the
/// code writes although the footprint does not say so.
void offerClauses(Scope &scope, Interpreter &interpreter, const Directive &directive,
                  FootprintBuilder &builder, llvm::ArrayRef<Sym> omitted);
/// A clause with this name for an unseen call, guessed from its arguments, for the user to check.
std::string suggestClause(const std::string &name, const clang::Stmt *call, const clang::ASTContext &context);

} // namespace hpdlc
