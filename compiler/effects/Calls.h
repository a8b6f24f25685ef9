// The interpreter's rules for calls. It runs the program's own functions, and asks the models about the rest.
#pragma once

#include "effects/Machine.h"

#include <llvm/Support/SaveAndRestore.h>

namespace hpdlc {

/// An argument as the callee gets it: the address for a reference or an aggregate.
struct Argument {
  Value value;
  clang::QualType type;
  const clang::Expr *expression = nullptr;
};

struct Call {
  const clang::FunctionDecl *callee = nullptr;
  std::optional<Argument> object;
  std::vector<Argument> arguments;
  const clang::Expr *source = nullptr;
};

/// For as long as a library calls back into the program's own code.
struct InUserCode {
  explicit InUserCode(Machine &m)
      : blame(m.systemCall, nullptr), simple(m.simpleOnly, false), verdict(m.tooComplex, false) {}
  llvm::SaveAndRestore<const clang::Expr *> blame;
  llvm::SaveAndRestore<bool> simple, verdict;
};

Value evaluateCall(Machine &m, const clang::CallExpr *expression);
void construct(Machine &m, const Value &address, const clang::CXXConstructExpr *construction);
Value invoke(Machine &m, const Call &call);
/// Runs the callee's body.
Value inlineCall(Machine &m, Call call);
/// Runs the body of a library's function, unless it loops, allocates or calls out.
std::optional<Value> trySimpleBody(Machine &m, const Call &call);
/// Runs it, unless it is large or something in it is not understood.
std::optional<Value> tryWholeBody(Machine &m, const Call &call);
/// Nothing is known of what the call does.
Value unseen(Machine &m, const Call &call, const Cause &why);
/// A value of the call's type, in which any pointer is `pointer`.
Value resultOf(Machine &m, const Call &call, Sym pointer);

} // namespace hpdlc
