#include "effects/Names.h"

#include <clang/AST/ASTContext.h>

namespace hpdlc {

bool Names::isVariable(Sym base) const {
  if (base.kind() != Sym::Variable) return false;
  const Root &root = rootOf(base);
  return root.declaration != ir::Declaration::Pointer &&
         !(root.variable && root.variable->getType()->isReferenceType());
}

std::string Names::labelOf(Sym atom) const {
  if (const auto root = roots_.find(atom); root != roots_.end()) return root->second.name;
  if (atom.operands().empty()) return "";
  const auto member = members_.find(atom);
  const std::string owner = labelOf(atom.operands()[0]);
  return member == members_.end() ? owner : owner == "this" ? member->second : owner + "." + member->second;
}

const clang::LambdaExpr *Names::closureAt(Sym address) const {
  // A capture by value may be a struct, and the load a member of it.
  for (const auto &[start, lambda] : closures_)
    if (const auto into = (address - start).constant();
        into && *into >= 0 &&
        *into < lambda->getLambdaClass()->getASTContext().getTypeSizeInChars(lambda->getType()).getQuantity())
      return lambda;
  return nullptr;
}

const clang::Expr *Names::containerAt(Sym address) const {
  const auto found = containers_.find(address);
  return found == containers_.end() ? nullptr : found->second;
}

} // namespace hpdlc
