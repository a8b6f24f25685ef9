// What Clang 19 and Clang 22 spell differently, in a form that both accept.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

namespace hpdlc {

inline clang::QualType declaredType(const clang::TypeDecl *decl) {
  return decl->getASTContext().getTypeDeclType(decl);
}

inline unsigned bitWidthOf(const clang::FieldDecl *field) {
  return field->getBitWidth()->EvaluateKnownConstInt(field->getASTContext()).getZExtValue();
}

} // namespace hpdlc
