// Which functions may lead to a call of a wanted one, in all units.
#pragma once

#include "program/Linkage.h"

namespace hpdlc {

class Leading {
public:
  Leading(Linkage &linkage, llvm::function_ref<bool(const clang::FunctionDecl &)> isWanted);

  struct Found {
    const clang::Stmt *call = nullptr;
    const clang::FunctionDecl *wanted = nullptr;
  };
  Found firstIn(const clang::Stmt *code) const;

private:
  Linkage &linkage_;
  /// By canonical declaration: the wanted function that each leads to.
  llvm::DenseMap<const clang::FunctionDecl *, const clang::FunctionDecl *> ends_;
};

} // namespace hpdlc
