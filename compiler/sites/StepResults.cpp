#include "sites/StepResults.h"
#include "basic/Types.h"
#include "program/Linkage.h"

#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace hpdlc {

namespace {

/// It takes no account of the order of statements, or of which call a function's variable belongs to.
class Guesses {
public:
  Guesses(Program &program, const SiteIndex &sites, ArrayRef<const Stmt *> cuts)
      : program_(program), sites_(sites), cuts_(cuts) {}

  const Stmt *follow(ArrayRef<const Stmt *> step) {
    for (std::size_t known = SIZE_MAX;
         !culprit_ && std::exchange(known, guessed_.size()) != guessed_.size();) {
      entered_.clear();
      for (const Stmt *part : step) visit(part, false);
    }
    return culprit_;
  }

private:
  static const Decl *keyOf(const VarDecl *variable) { return variable->getCanonicalDecl(); }

  static const VarDecl *variableIn(const Stmt *code) {
    const auto *value = dyn_cast<Expr>(code);
    const auto *name = value ? dyn_cast<DeclRefExpr>(value->IgnoreParens()) : nullptr;
    return name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  }

  void blame(const Stmt *code) {
    if (!culprit_) culprit_ = code;
  }

  void mark(const VarDecl *variable, const Stmt *by) {
    const bool isOnlyNamed = variable &&
                             !program_.linkage.unitOf(variable).escapesOutsideDirectives(variable) &&
                             (variable->hasLocalStorage() || !variable->isExternallyVisible());
    if (!isOnlyNamed || !variable->getType()->isArithmeticType()) return blame(by);
    guessed_.insert(keyOf(variable));
  }

  /// Null for a library's function.
  const FunctionDecl *definitionFor(const Stmt *code) const {
    const auto *call = dyn_cast<CallExpr>(code);
    const auto *made = dyn_cast<CXXConstructExpr>(code);
    const FunctionDecl *callee = call ? call->getDirectCallee() : made ? made->getConstructor() : nullptr;
    if (callee) callee = program_.linkage.definitionOf(callee);
    return callee && !isSystem(callee) && callee->hasBody() ? callee->getDefinition() : nullptr;
  }

  void checkLoop(const Stmt *code, const DirectiveSite &site, llvm::DenseSet<const FunctionDecl *> &seen) {
    if (!code) return;
    const VarDecl *variable = variableIn(code);
    const auto isOwn = [&](const VarDecl *reduced) { return keyOf(reduced) == keyOf(variable); };
    if (variable && guessed_.contains(keyOf(variable)) && llvm::none_of(site.reduced, isOwn)) blame(code);
    // A call through a pointer may read a global one.
    if (const auto *call = dyn_cast<CallExpr>(code); call && !call->getDirectCallee()) blame(code);
    if (const FunctionDecl *callee = definitionFor(code); callee && seen.insert(callee).second) {
      if (const auto *method = dyn_cast<CXXMethodDecl>(callee); method && method->isVirtual()) blame(code);
      checkLoop(callee->getBody(), site, seen);
    }
    for (const Stmt *child : code->children()) checkLoop(child, site, seen);
  }

  bool visitCall(const Expr *code, ArrayRef<const Expr *> arguments, const FunctionDecl &callee,
                 bool swayed) {
    if (swayed) blame(code);
    const std::size_t skipped = isa<CXXOperatorCallExpr>(code) && isa<CXXMethodDecl>(callee) ? 1 : 0;
    if (const auto *call = dyn_cast<CallExpr>(code)) visit(call->getCallee(), swayed);
    for (const auto &[k, argument] : llvm::enumerate(arguments))
      if (visit(argument, swayed))
        mark(k - skipped < callee.getNumParams() ? callee.getParamDecl(k - skipped) : nullptr, code);
    if (entered_.insert(&callee).second) {
      const llvm::SaveAndRestore inside(function_, &callee);
      if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&callee))
        for (const CXXCtorInitializer *initializer : constructor->inits())
          if (visit(initializer->getInit(), false)) blame(code);
      visit(callee.getBody(), false);
    }
    return guessed_.contains(&callee);
  }

  /// The first part chooses which of the others run.
  bool visitChoice(const Stmt *condition, std::initializer_list<const Stmt *> arms, bool swayed) {
    const bool chooses = visit(condition, swayed);
    bool guessed = chooses;
    for (const Stmt *arm : arms) guessed |= visit(arm, swayed || chooses);
    return guessed;
  }

  /// Returns whether its value may come from a guess. With `swayed`, a guess may decide whether it runs.
  bool visit(const Stmt *code, bool swayed) {
    if (!code || llvm::is_contained(cuts_, code)) return false;
    if (const DirectiveSite *site = sites_.lookup(code)) {
      if (swayed) blame(site->directive->body);
      for (const VarDecl *variable : site->reduced) mark(variable, site->directive->body);
      llvm::DenseSet<const FunctionDecl *> seen;
      checkLoop(site->directive->body, *site, seen);
      return false;
    }
    if (const VarDecl *variable = variableIn(code)) return guessed_.contains(keyOf(variable));
    if (const auto *declarations = dyn_cast<DeclStmt>(code)) {
      for (const Decl *decl : declarations->decls())
        if (const auto *variable = dyn_cast<VarDecl>(decl); variable && visit(variable->getInit(), swayed))
          mark(variable, variable->getInit());
      return false;
    }
    if (const auto *branch = dyn_cast<IfStmt>(code)) {
      visit(branch->getInit(), swayed);
      visit(branch->getConditionVariableDeclStmt(), swayed);
      visitChoice(branch->getCond(), {branch->getThen(), branch->getElse()}, swayed);
      return false;
    }
    if (const FunctionDecl *callee = definitionFor(code)) {
      const auto *call = dyn_cast<CallExpr>(code);
      const auto *made = dyn_cast<CXXConstructExpr>(code);
      return visitCall(cast<Expr>(code),
                       call ? ArrayRef(call->getArgs(), call->getNumArgs())
                            : ArrayRef(made->getArgs(), made->getNumArgs()),
                       *callee, swayed);
    }
    return isa<Expr>(code) ? visitExpression(*cast<Expr>(code), swayed) : visitStatement(*code, swayed);
  }

  bool visitStatement(const Stmt &code, bool swayed) {
    const bool isBlock = isa<CompoundStmt, NullStmt>(code);
    if (swayed && !isBlock) blame(&code);
    const Stmt *steers = nullptr;
    if (const auto *loop = dyn_cast<ForStmt>(&code)) steers = loop->getCond();
    if (const auto *loop = dyn_cast<WhileStmt>(&code)) steers = loop->getCond();
    if (const auto *loop = dyn_cast<DoStmt>(&code)) steers = loop->getCond();
    if (const auto *choice = dyn_cast<SwitchStmt>(&code)) steers = choice->getCond();
    for (const Stmt *child : code.children()) {
      if (!visit(child, swayed)) continue;
      if (child == steers) blame(child);
      if (isa<ReturnStmt>(code)) guessed_.insert(function_);
    }
    return false;
  }

  bool visitExpression(const Expr &code, bool swayed) {
    const auto *binary = dyn_cast<BinaryOperator>(&code);
    const auto *unary = dyn_cast<UnaryOperator>(&code);
    const auto *choice = dyn_cast<ConditionalOperator>(&code);
    bool guessed = false;
    if (binary && binary->isLogicalOp())
      guessed = visitChoice(binary->getLHS(), {binary->getRHS()}, swayed);
    else if (choice)
      guessed = visitChoice(choice->getCond(), {choice->getTrueExpr(), choice->getFalseExpr()}, swayed);
    else
      for (const Stmt *child : code.children()) guessed |= visit(child, swayed);
    if (isa<StmtExpr, LambdaExpr, BinaryConditionalOperator>(code)) blame(&code);
    if (!guessed && !swayed) return false;

    if (binary && binary->isAssignmentOp()) mark(variableIn(binary->getLHS()), &code);
    if (unary && unary->isIncrementDecrementOp()) mark(variableIn(unary->getSubExpr()), &code);
    const bool divides =
        binary && code.getType()->isIntegerType() &&
        llvm::is_contained({BO_Div, BO_Rem, BO_DivAssign, BO_RemAssign}, binary->getOpcode());
    const auto *call = dyn_cast<CallExpr>(&code);
    const bool follows = isa<ArraySubscriptExpr>(code) || (unary && unary->getOpcode() == UO_Deref) ||
                         (call && !llvm::all_of(call->arguments(), [](const Expr *one) {
                            return one->getType()->isArithmeticType();
                          }));
    const bool isNumber = code.getType()->isArithmeticType() || (code.getType()->isVoidType() && !call);
    if (divides || follows || (!isNumber && (guessed || call))) blame(&code);
    return guessed;
  }

  Program &program_;
  const SiteIndex &sites_;
  ArrayRef<const Stmt *> cuts_;
  /// Variables, and functions that may return one.
  llvm::DenseSet<const Decl *> guessed_;
  llvm::DenseSet<const FunctionDecl *> entered_;
  const FunctionDecl *function_ = nullptr;
  const Stmt *culprit_ = nullptr;
};

} // namespace

const Stmt *findNeedForResults(Program &program, const SiteIndex &sites, ArrayRef<const Stmt *> step,
                               ArrayRef<const Stmt *> cuts) {
  return Guesses(program, sites, cuts).follow(step);
}

} // namespace hpdlc
