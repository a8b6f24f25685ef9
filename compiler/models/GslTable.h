// The functions of the GNU Scientific Library that touch only what they are given.
#pragma once

#include <clang/AST/Decl.h>

namespace hpdlc {

struct GslFunction {
  enum Flag : unsigned {
    /// Each pointer to a number that the signature does not describe gets one result.
    Results = 1,
    /// The object that it makes or sets keeps the address of a struct of callbacks.
    KeepsCallbacks = 2,
    /// It calls those that were kept.
    CallsKept = 4,
  };
  /// See NameList.h. They leave out `gsl_`. One that ends in `*` stands for the rest of a module.
  llvm::StringRef names;
  /// See Signature.h. It may stop early, since the type of a parameter says what is done with one of GSL's
  /// objects.
  llvm::StringRef signature;
  unsigned flags = 0;

  bool has(Flag flag) const { return flags & flag; }
};

/// Null if the table has no row for it.
const GslFunction *findGslFunction(const clang::FunctionDecl &function);

} // namespace hpdlc
