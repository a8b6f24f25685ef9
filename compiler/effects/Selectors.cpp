#include "effects/Selectors.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>

using namespace clang;

namespace hpdlc {
namespace {

/// Runs the function for one outcome of its comparison. A value is the number of the parameter that it came
/// from.
class Run {
public:
  Run(const FunctionDecl &function, bool outcome)
      : context_(function.getASTContext()), type_(function.getReturnType().getNonReferenceType()),
        outcome_(outcome) {
    for (const ParmVarDecl *parameter : function.parameters())
      if (hasType(parameter->getType().getNonReferenceType()))
        values_[parameter] = static_cast<int>(parameter->getFunctionScopeIndex());
    run(function.getBody());
  }

  std::optional<int> result() const { return failed_ ? std::nullopt : result_; }
  std::optional<BinaryOperatorKind> comparison;

private:
  bool hasType(QualType type) const {
    return context_.hasSameUnqualifiedType(type, type_) && !type.isVolatileQualified();
  }

  std::optional<int> valueOf(const Expr *expression) {
    // Narrow integers are promoted on the way, which changes no value.
    expression = expression->IgnoreParenImpCasts();
    if (const auto *choice = dyn_cast<ConditionalOperator>(expression))
      return valueOf(holds(choice->getCond()) ? choice->getTrueExpr() : choice->getFalseExpr());
    const auto *name = dyn_cast<DeclRefExpr>(expression);
    const auto known = name ? values_.find(name->getDecl()) : values_.end();
    failed_ |= known == values_.end();
    return failed_ ? std::nullopt : std::optional(known->second);
  }

  bool holds(const Expr *test) {
    const auto *binary = dyn_cast<BinaryOperator>(test->IgnoreParenImpCasts());
    failed_ |= !binary || !binary->isRelationalOp() || comparison;
    if (failed_) return false;
    const std::optional<int> left = valueOf(binary->getLHS()), right = valueOf(binary->getRHS());
    failed_ |= left == right;
    comparison = left == 0 ? binary->getOpcode() : BinaryOperator::reverseComparisonOp(binary->getOpcode());
    return outcome_;
  }

  void assign(const Decl *decl, const Expr *source) {
    const auto *variable = dyn_cast_or_null<VarDecl>(decl);
    failed_ |= !variable || !variable->hasLocalStorage() || !hasType(variable->getType()) ||
               variable->hasAttr<CleanupAttr>();
    if (const std::optional<int> value = source ? valueOf(source) : std::nullopt) values_[decl] = *value;
  }

  void run(const Stmt *code) {
    if (!code || failed_ || result_ || isa<NullStmt>(code)) return;
    if (isa<CompoundStmt>(code)) {
      for (const Stmt *statement : code->children()) run(statement);
    } else if (const auto *branch = dyn_cast<IfStmt>(code)) {
      run(branch->getInit());
      run(holds(branch->getCond()) ? branch->getThen() : branch->getElse());
    } else if (const auto *declarations = dyn_cast<DeclStmt>(code)) {
      for (const Decl *decl : declarations->decls())
        assign(decl, isa<VarDecl>(decl) ? cast<VarDecl>(decl)->getInit() : nullptr);
    } else if (const auto *assignment = dyn_cast<BinaryOperator>(code);
               assignment && assignment->getOpcode() == BO_Assign) {
      const auto *name = dyn_cast<DeclRefExpr>(assignment->getLHS()->IgnoreParens());
      assign(name ? name->getDecl() : nullptr, assignment->getRHS());
    } else if (const auto *exit = dyn_cast<ReturnStmt>(code); exit && exit->getRetValue()) {
      result_ = valueOf(exit->getRetValue());
    } else {
      failed_ = true;
    }
  }

  const ASTContext &context_;
  QualType type_;
  bool outcome_, failed_ = false;
  llvm::DenseMap<const Decl *, int> values_;
  std::optional<int> result_;
};

} // namespace

std::optional<Selector> selectorOf(const FunctionDecl &function) {
  const FunctionDecl *definition = function.getDefinition();
  if (!definition || definition->getNumParams() != 2) return std::nullopt;
  const Run holds(*definition, true), fails(*definition, false);
  if (!holds.result() || !fails.result() || holds.result() == fails.result() || !holds.comparison)
    return std::nullopt;
  return Selector{*holds.comparison, holds.result() == 0};
}

} // namespace hpdlc
