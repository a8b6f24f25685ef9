// Where a pointer into an argument could outlast the call of a served function.
#pragma once

#include "program/Linkage.h"

namespace hpdlc {

/// Whether an object may hold a pointer to memory that it does not own.
bool mayBorrow(clang::QualType type);
/// Whether it turns a pointer into data of another type, or such data into a pointer.
bool mayHidePointer(const clang::CastExpr &cast);
bool takesPointers(const clang::FunctionDecl &function);

struct ServedFunction {
  const clang::FunctionDecl *definition;
  std::vector<std::string> *traits;
};
/// A function may hand its caller the elements of a static container, into which other code has kept a
/// pointer. So this gives the trait `borrows` to each that shares such a variable with code that has it.
void spreadBorrowing(std::vector<ServedFunction> functions, Linkage &linkage);

} // namespace hpdlc
