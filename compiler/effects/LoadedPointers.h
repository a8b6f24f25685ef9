// Where in the source the pointers lie that the interpreter has loaded. An address does not show that.
#pragma once

#include "program/Linkage.h"
#include "symbolic/Sym.h"

#include <clang/AST/TypeOrdering.h>

namespace hpdlc {

/// For each Load, the ways in which it was read: as which member, if any, and with which type.
struct LoadedPointers
    : std::map<Sym, llvm::SmallSetVector<std::pair<const clang::FieldDecl *, clang::QualType>, 2>> {
  static LoadedPointers &of(const Program &unit) {
    return unit.linkage.units.front().findings<LoadedPointers>();
  }
};

} // namespace hpdlc
