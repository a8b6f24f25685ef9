// The interpreter's rules for names, literals and initialisers.
#pragma once

#include "effects/Machine.h"

namespace hpdlc {

/// The address of an lvalue or an aggregate, or else the value.
Value evaluate(Machine &m, const clang::Expr *expression);
/// The same, but a scalar lvalue is read.
Value valueOf(Machine &m, const clang::Expr *expression);
/// 1 where the value is true.
Sym condition(Machine &m, const clang::Expr *expression);
/// Whether it names none of the variables that the analysed code declares.
bool namesNothingOwn(Machine &m, const clang::Stmt *code);
void initialise(Machine &m, const Value &address, clang::QualType type, const clang::Expr *value);

} // namespace hpdlc
