// Takes apart an expression such as `&(p - 1)[k]`.
#pragma once

#include <clang/AST/Expr.h>

namespace hpdlc {

/// A pointer, and the integers that are added to it or, with a sign of -1, taken from it.
struct PointerSum {
  const clang::Expr *pointer;
  std::vector<std::pair<const clang::Expr *, int>> terms = {};
  bool stepsByScalars = true;
  /// In place of a pointer, there is an object whose address is taken.
  bool isObject = false;
};

PointerSum sumIn(const clang::Expr *value);

} // namespace hpdlc
