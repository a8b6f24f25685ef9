// GSL's vectors, matrices and permutations, whose members say where their elements are.
#pragma once

#include "effects/Calls.h"

namespace hpdlc {

/// "gsl_vector" for that struct, with or without a tag; empty for a type that is not GSL's.
llvm::StringRef gslName(clang::QualType type);
/// Null if the struct has none of this name.
const clang::FieldDecl *fieldNamed(const clang::RecordDecl &record, llvm::StringRef name);

bool isGslArray(clang::QualType type);
/// All the elements of the one at this address.
Area elementsOfGslArray(Machine &m, const Area &array, const clang::Expr *source);
/// For the functions that use one element, row or column, or that make a view.
std::optional<Value> callGslAccessor(Machine &m, const Call &call);

} // namespace hpdlc
