// All that a function names, and all that those name in turn, in any unit. Code that is given only plain data
// can run nothing else: each object and each pointer to a function that it meets was made by one of these.
#pragma once

#include "program/Linkage.h"

#include <llvm/ADT/MapVector.h>

namespace hpdlc {

/// Each entry has the first place in the program's own code that leads to it.
struct Reach {
  /// The program's definitions.
  llvm::MapVector<const clang::FunctionDecl *, const clang::Stmt *> functions;
  /// Functions of libraries that the program's code names, and those with no definition in any unit.
  llvm::MapVector<const clang::FunctionDecl *, const clang::Stmt *> outside;
  /// Variables with static or thread storage, each by its definition if a unit has that.
  llvm::MapVector<const clang::VarDecl *, const clang::Stmt *> globals;
  /// The calls in the program's own code.
  std::vector<const clang::CallExpr *> calls;
};

Reach reachOf(const clang::FunctionDecl &function, Linkage &linkage);
/// The same of the code that runs before and after `main`. A global that is only constructed is not listed.
Reach reachOfStatics(Linkage &linkage);

/// The globals, named as in Reach, that some code of the units may change or hand out to be changed.
llvm::DenseSet<const clang::VarDecl *> changeableGlobals(Linkage &linkage);

/// Whether a library declares it, and no unit defines it outside the library's headers.
bool isOfLibrary(const clang::Decl *decl);

} // namespace hpdlc
