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
  Guesses(Program &program, const SiteIndex &sites, const LoopReads &reads, ArrayRef<const Stmt *> cuts)
      : program_(program), sites_(sites), reads_(reads), cuts_(cuts) {}

  NeedForResults follow(ArrayRef<const Stmt *> step) {
    for (std::size_t known = SIZE_MAX;
         !culprit_ && std::exchange(known, guessed_.size()) != guessed_.size();) {
      entered_.clear();
      checked_.clear();
      for (const Stmt *part : step.drop_back()) visit(part, false);
      steers_ |= visit(step.back(), false);
    }
    return {culprit_, steers_};
  }

private:
  static const Decl *keyOf(const VarDecl *variable) { return variable->getCanonicalDecl(); }

  static const VarDecl *variableIn(const Stmt *code) {
    const auto *value = dyn_cast<Expr>(code);
    const auto *name = value ? dyn_cast<DeclRefExpr>(value->IgnoreParens()) : nullptr;
    const auto *member = value ? dyn_cast<MemberExpr>(value->IgnoreParens()) : nullptr;
    return dyn_cast_or_null<VarDecl>(name ? name->getDecl() : member ? member->getMemberDecl() : nullptr);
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

  bool isForeignGuess(const VarDecl *variable, const DirectiveSite &site) const {
    const auto isOwn = [&](const VarDecl *reduced) { return keyOf(reduced) == keyOf(variable); };
    return variable && guessed_.contains(keyOf(variable)) && llvm::none_of(site.reduced, isOwn);
  }

  /// The variables of the functions that a step calls leave no trace in LoopReads.
  void checkNames(const Stmt *code, const DirectiveSite &site) {
    if (!code) return;
    if (isForeignGuess(variableIn(code), site)) blame(code);
    if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(code)) checkNames(argument->getExpr(), site);
    if (const FunctionDecl *callee = definitionFor(code); callee && checked_.emplace(&site, callee).second)
      checkNames(callee->getBody(), site);
    for (const Stmt *child : code->children()) checkNames(child, site);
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
    if (!code) return false;
    if (llvm::is_contained(cuts_, code)) {
      steers_ |= swayed;
      return false;
    }
    if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(code)) return visit(argument->getExpr(), swayed);
    if (const auto *member = dyn_cast<CXXDefaultInitExpr>(code)) return visit(member->getExpr(), swayed);
    if (const DirectiveSite *site = sites_.lookup(code)) {
      if (swayed) blame(site->directive->body);
      for (const VarDecl *variable : site->reduced) mark(variable, site->directive->body);
      checkNames(site->directive->body, *site);
      for (const auto &[loop, variable] : llvm::make_range(reads_.equal_range(site)))
        if (isForeignGuess(variable, *site)) blame(site->directive->body);
      return false;
    }
    if (const VarDecl *variable = variableIn(code)) return guessed_.contains(keyOf(variable));
    if (const auto *declarations = dyn_cast<DeclStmt>(code)) {
      for (const Decl *decl : declarations->decls())
        if (const auto *variable = dyn_cast<VarDecl>(decl); variable && visit(variable->getInit(), swayed))
          mark(variable, variable->getInit());
      // The lengths of arrays are among its children.
      const auto hasLength = [](const Decl *decl) {
        return isa<TypedefNameDecl>(decl) ||
               (isa<VarDecl>(decl) && cast<VarDecl>(decl)->getType()->isVariablyModifiedType());
      };
      for (const Stmt *child : code->children())
        if (llvm::any_of(declarations->decls(), hasLength) && visit(child, swayed)) blame(child);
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

  bool hasGuessedLength(QualType type, bool swayed) {
    if (!type->isVariablyModifiedType()) return false;
    const auto *array = dyn_cast_or_null<VariableArrayType>(type->getAsArrayTypeUnsafe());
    const Type *inner = type->getPointeeOrArrayElementType();
    if (const ArrayType *any = type->getAsArrayTypeUnsafe()) inner = any->getElementType().getTypePtr();
    return (array && visit(array->getSizeExpr(), swayed)) ||
           (inner != type.getTypePtr() && hasGuessedLength(QualType(inner, 0), swayed));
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
    if (isa<ExplicitCastExpr, CompoundLiteralExpr>(code) && hasGuessedLength(code.getType(), swayed))
      blame(&code);
    if (isa<StmtExpr, LambdaExpr, BinaryConditionalOperator>(code)) blame(&code);
    if (!guessed && !swayed) return false;

    if (binary && binary->isAssignmentOp()) mark(variableIn(binary->getLHS()), &code);
    if (unary && unary->isIncrementDecrementOp()) mark(variableIn(unary->getSubExpr()), &code);
    const bool divides =
        binary && code.getType()->isIntegerType() &&
        llvm::is_contained({BO_Div, BO_Rem, BO_DivAssign, BO_RemAssign}, binary->getOpcode());
    const auto *call = dyn_cast<CallExpr>(&code);
    // A library may assign to what it takes by reference, as std::exchange does.
    if (call)
      for (const Expr *argument : call->arguments())
        if (argument->isLValue() && !argument->getType().isConstQualified()) blame(&code);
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
  const LoopReads &reads_;
  ArrayRef<const Stmt *> cuts_;
  /// Variables, and functions that may return one.
  llvm::DenseSet<const Decl *> guessed_;
  llvm::DenseSet<const FunctionDecl *> entered_;
  std::set<std::pair<const DirectiveSite *, const FunctionDecl *>> checked_;
  const FunctionDecl *function_ = nullptr;
  const Stmt *culprit_ = nullptr;
  bool steers_ = false;
};

} // namespace

NeedForResults findNeedForResults(Program &program, const SiteIndex &sites, const LoopReads &reads,
                                  ArrayRef<const Stmt *> step, ArrayRef<const Stmt *> cuts) {
  return Guesses(program, sites, reads, cuts).follow(step);
}

} // namespace hpdlc
