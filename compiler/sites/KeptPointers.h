// A served function works on copies of its arguments. If it keeps a pointer into one, a later call would see
// the copy as it was, and not what the caller has there by then.
#pragma once

#include "program/Linkage.h"

namespace hpdlc {

struct KeptPointer {
  const clang::ParmVarDecl *parameter;
  /// The static variable through which a later call finds it.
  const clang::VarDecl *global;
  /// That variable, or the member behind it that holds the pointer.
  const clang::ValueDecl *slot;
  const clang::Stmt *store;
};

/// One that the definition keeps, and that a call of any of the `served` functions may use before it has
/// stored another. This follows the program's own code and the templates of the C++ library. It does not see
/// what other libraries keep.
std::optional<KeptPointer> findKeptPointer(const clang::FunctionDecl &definition,
                                           llvm::ArrayRef<const clang::FunctionDecl *> served,
                                           Linkage &linkage);

} // namespace hpdlc
