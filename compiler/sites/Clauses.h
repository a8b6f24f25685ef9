// A directive's clauses: the memory that they name, and their bearing on modelled calls and on --hpdl-check.
#pragma once

#include "dependence/Roles.h"
#include "sites/Scope.h"

namespace hpdlc {

/// Locates a loop's `private` and `reduction` items, and logs its `reads` and `writes`.
std::optional<Refusal> readClauses(const Scope &scope, Interpreter &interpreter, const Directive &directive,
                                   Clauses &clauses);
/// The clauses of code that has no unseen call can only be about its calls into libraries. This drops the
/// accesses of those calls that a model could not bound, in the arrays that the clauses name.
void narrowLibraryCalls(const Interpreter &interpreter, const Directive &directive,
                        llvm::ArrayRef<Obstacle> obstacles, std::vector<Access> &accesses);
/// Whether the file is being built with --hpdl-check.
bool isChecked(const clang::ASTContext &context);
/// Under --hpdl-check, lets the runtime hold unseen calls to the directive's clauses. `omitted` is what the
/// code writes although the footprint does not say so.
void offerClauses(Scope &scope, Interpreter &interpreter, const Directive &directive,
                  FootprintBuilder &builder, llvm::ArrayRef<Sym> omitted);
} // namespace hpdlc
