// A library may keep state that a worker lacks. Only calls that are known to be safe are made there.
#pragma once

#include "effects/Models.h"
#include "program/Reach.h"

namespace hpdlc {

struct LibraryVerdict {
  std::vector<Refusal> faults;
  /// As in RemoteNeeds.
  std::string staysFor;
  bool setsUp = false;
};

/// Whether a function of the C library sees or changes what a worker has for itself, whatever `keep` says.
bool needsProgram(llvm::StringRef name);

/// With `keepsNothing`, the user has said that the libraries which hpdlc does not know have no state.
/// `changeable` is as `changeableGlobals` gives it.
LibraryVerdict checkLibraries(const clang::FunctionDecl &function, const Reach &reach, Linkage &linkage,
                              const Models &models, const llvm::DenseSet<const clang::VarDecl *> &changeable,
                              bool keepsNothing);

/// As the lists of libraries have it.
std::string fullName(const clang::NamedDecl &decl);

} // namespace hpdlc
