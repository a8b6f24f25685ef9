#include "sites/UntracedReads.h"

#include "basic/Types.h"

using namespace clang;

namespace hpdlc {

/// The ranks never divide such a container, so the models record no read of it. `own` gets the local
/// variables that the code declares.
static const Stmt *firstLinkedContainer(const Stmt *code, const ASTContext &context,
                                        llvm::DenseSet<const Decl *> &own) {
  if (!code) return nullptr;
  if (const auto *declarations = dyn_cast<DeclStmt>(code))
    for (const Decl *one : declarations->decls())
      if (const auto *variable = dyn_cast<VarDecl>(one); variable && variable->hasLocalStorage())
        own.insert(one);
  if (const auto *name = dyn_cast<DeclRefExpr>(code); name && own.contains(name->getDecl())) return nullptr;
  if (const auto *value = dyn_cast<Expr>(code);
      value && value->isLValue() && !isa<CastExpr, ParenExpr>(value) && isContainer(value->getType()) &&
      !contiguous(value->getType(), context))
    return code;
  for (const Stmt *part : code->children())
    if (const Stmt *found = firstLinkedContainer(part, context, own)) return found;
  return nullptr;
}

const Stmt *firstUntracedRead(const Interpreter &step, const Stmt *body, const ASTContext &context) {
  for (const Obstacle &obstacle : step.effects().obstacles)
    if (obstacle.kind == Obstacle::Opaque ||
        (obstacle.kind == Obstacle::Unseen && obstacle.cause.reason != Reason::NoModel))
      return obstacle.source ? obstacle.source : body;
  for (const Access &access : step.effects().accesses)
    if (access.kind == Access::Read && access.base.kind() == Sym::Unknown && access.source)
      return access.source;
  llvm::DenseSet<const Decl *> own;
  if (const Stmt *found = firstLinkedContainer(body, context, own)) return found;
  // The set has no fixed order.
  std::map<std::string, const Stmt *> found;
  for (const FunctionDecl *callee : step.callees())
    if (const Stmt *one = isSystem(callee)
                              ? nullptr
                              : firstLinkedContainer(callee->getBody(), callee->getASTContext(), own))
      found.emplace(callee->getQualifiedNameAsString(), one);
  return found.empty() ? nullptr : found.begin()->second;
}

} // namespace hpdlc
