#include "program/Unset.h"

#include "basic/Types.h"
#include "program/Linkage.h"

#include <clang/AST/StmtCXX.h>

using namespace clang;

namespace hpdlc {
namespace {

/// Whether the initialiser leaves the object as it is.
bool setsNothing(const Expr *initialiser) {
  const auto *made = dyn_cast_or_null<CXXConstructExpr>(initialiser);
  return !initialiser || (made && made->getNumArgs() == 0 && made->getConstructor()->isTrivial() &&
                          !made->requiresZeroInitialization());
}

const VarDecl *variableIn(const Expr *value) {
  const auto *name = dyn_cast<DeclRefExpr>(value->IgnoreParenCasts());
  return name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
}

const FunctionDecl *functionOf(const VarDecl *variable) {
  return variable->hasLocalStorage() ? dyn_cast<FunctionDecl>(variable->getDeclContext()) : nullptr;
}

bool holds(const Stmt *code, const Stmt *part) {
  return code && (code == part ||
                  llvm::any_of(code->children(), [&](const Stmt *child) { return holds(child, part); }));
}

bool mayRepeat(const Stmt *code, const Stmt *loop, const VarDecl *variable, bool &isDeclared) {
  if (!code || code == loop) return false;
  if (const auto *declarations = dyn_cast<DeclStmt>(code))
    isDeclared |= llvm::is_contained(declarations->decls(), variable);
  if (isDeclared &&
      (isa<LabelStmt>(code) ||
       (isa<ForStmt, CXXForRangeStmt, WhileStmt, DoStmt, LambdaExpr>(code) && holds(code, loop))))
    return true;
  return llvm::any_of(code->children(),
                      [&](const Stmt *child) { return mayRepeat(child, loop, variable, isDeclared); });
}

bool holdsLabelOrSetjmp(const Stmt *code) {
  const auto *call = dyn_cast_or_null<CallExpr>(code);
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  return code && (isa<LabelStmt>(code) ||
                  (callee && (nameOf(callee).ends_with("setjmp") || nameOf(callee).ends_with("context"))) ||
                  llvm::any_of(code->children(), holdsLabelOrSetjmp));
}

bool isCleanupIn(const Stmt *code, const FunctionDecl *function) {
  if (const auto *declarations = dyn_cast_or_null<DeclStmt>(code))
    for (const Decl *decl : declarations->decls())
      if (const auto *cleanup = decl->getAttr<CleanupAttr>();
          cleanup && nameOf(cleanup->getFunctionDecl()) == nameOf(function))
        return true;
  return code &&
         llvm::any_of(code->children(), [&](const Stmt *child) { return isCleanupIn(child, function); });
}

/// Whether an attribute may have it called, with no use of its name.
bool isCalledByAttribute(const FunctionDecl *function, const Program &unit) {
  const auto isAlias = [&](const Decl *decl) {
    return decl->hasAttr<AliasAttr>() && decl->getAttr<AliasAttr>()->getAliasee().contains(nameOf(function));
  };
  return function->hasAttr<ConstructorAttr>() || function->hasAttr<DestructorAttr>() ||
         function->hasAttr<UsedAttr>() ||
         llvm::any_of(unit.context.getTranslationUnitDecl()->decls(), isAlias) ||
         (function->getNumParams() == 1 && llvm::any_of(unit.functions(), [&](const FunctionDecl *one) {
            return isCleanupIn(one->getBody(), function);
          }));
}

bool runsOnce(const Stmt *code, const FunctionDecl *function, Linkage &linkage, int depth) {
  constexpr int deepest = 8;
  bool isDeclared = true;
  const Stmt *body = function->getBody();
  if (depth == deepest || isa<CXXMethodDecl>(function) || function->isTemplateInstantiation() ||
      !holds(body, code) || holdsLabelOrSetjmp(body) || mayRepeat(body, code, nullptr, isDeclared))
    return false;
  std::vector<const DeclRefExpr *> names;
  for (const Decl *decl : linkage.declarationsOf(function))
    llvm::append_range(names, linkage.unitOf(decl).namesOf(decl));
  if (llvm::any_of(linkage.units, [&](const Program &unit) { return isCalledByAttribute(function, unit); }))
    return false;
  if (function->isMain()) return names.empty();
  if (names.size() != 1 || (function->isExternallyVisible() && !linkage.isClosed())) return false;
  for (const Program &unit : linkage.units)
    for (const auto &[call, caller] : unit.calls())
      if (call->getCallee()->IgnoreParenImpCasts() == names[0])
        return runsOnce(call, caller, linkage, depth + 1);
  return false;
}

struct Search {
  const Directive &loop;
  Users users;
  const FunctionDecl *home;
  Linkage &linkage;
  const Allocators &allocators;
  /// The variables that hold the memory, or point to it.
  llvm::SetVector<const VarDecl *> ways = {};

  /// Whether it is null, or a new block with no values.
  bool isEmpty(const Expr *pointer) const {
    pointer = pointer->IgnoreParenCasts();
    if (const auto *made = dyn_cast<CXXNewExpr>(pointer))
      return made->getNumPlacementArgs() == 0 && setsNothing(made->getInitializer());
    const FunctionDecl *callee =
        isa<CallExpr>(pointer) ? cast<CallExpr>(pointer)->getDirectCallee() : nullptr;
    return isa<IntegerLiteral, CXXNullPtrLiteralExpr, GNUNullExpr>(pointer) ||
           (callee && allocators.allocates(*callee) && !allocators.frees(*callee) &&
            !nameOf(callee).contains("calloc") && !nameOf(callee).ends_with("dup"));
  }

  /// The definition that a call of a plain function runs, or null.
  const FunctionDecl *bodyFor(const CallExpr &call) const {
    const FunctionDecl *callee = call.getDirectCallee();
    if (!callee || isa<CXXMethodDecl>(callee) || isSystem(callee)) return nullptr;
    callee = linkage.definitionOf(callee)->getDefinition();
    return callee && !callee->isWeak() && callee->getNumParams() == call.getNumArgs() ? callee : nullptr;
  }

  /// Adds what the callers pass for this parameter. Returns false if that is not known.
  bool addArguments(const ParmVarDecl *parameter) {
    const FunctionDecl *function = functionOf(parameter);
    if (function->isExternallyVisible() && !linkage.isClosed()) return false;
    std::size_t names = 0, calls = 0;
    for (const Decl *decl : linkage.declarationsOf(function))
      names += linkage.unitOf(decl).namesOf(decl).size();
    for (const Program &unit : linkage.units)
      for (const auto &[call, caller] : unit.calls()) {
        if (bodyFor(*call) != function) continue;
        const VarDecl *argument = variableIn(call->getArg(parameter->getFunctionScopeIndex()));
        if (!argument) return false;
        ways.insert(argument);
        calls++;
      }
    return calls > 0 && calls == names;
  }

  bool startsUnset(const VarDecl *variable, bool pointee) {
    if (!functionOf(variable) || variable->getType()->isReferenceType()) return false;
    if (const auto *parameter = dyn_cast<ParmVarDecl>(variable))
      return pointee && users != Users::OneRun && addArguments(parameter);
    return pointee && variable->getInit() ? isEmpty(variable->getInit()) : setsNothing(variable->getInit());
  }

  /// Whether the code only makes, tests or frees the block.
  bool managesBlock(const Stmt *code, const VarDecl *pointer) const {
    const auto *call = dyn_cast<CallExpr>(code);
    const auto *binary = dyn_cast<BinaryOperator>(code);
    const auto *unary = dyn_cast<UnaryOperator>(code);
    if (call && call->getDirectCallee() && allocators.frees(*call->getDirectCallee()))
      return call->getNumArgs() == 1 && variableIn(call->getArg(0)) == pointer;
    if (binary && (binary->getOpcode() == BO_Assign || binary->isEqualityOp()))
      return variableIn(binary->getLHS()) == pointer && isEmpty(binary->getRHS());
    if (unary && unary->getOpcode() == UO_LNot) return variableIn(unary->getSubExpr()) == pointer;
    return isa<CXXDeleteExpr>(code) && variableIn(cast<CXXDeleteExpr>(code)->getArgument()) == pointer;
  }

  /// It also adds the parameters that the memory is handed to.
  bool maySet(const Stmt *code, const VarDecl *way) {
    if (!code || isa<UnaryExprOrTypeTraitExpr>(code) ||
        (way->getType()->isPointerType() && managesBlock(code, way)))
      return false;
    if (const Directive *directive = linkage.directiveAt(code)) {
      const bool isElsewhere = users == Users::AlsoElsewhere && functionOf(way) != home &&
                               directive->kind == Directive::Independent && directive->openMp;
      return directive != &loop && !isElsewhere && maySet(directive->body, way);
    }
    if (const auto *name = dyn_cast<DeclRefExpr>(code)) return name->getDecl() == way;
    const auto *call = dyn_cast<CallExpr>(code);
    const FunctionDecl *callee = call ? bodyFor(*call) : nullptr;
    if (!callee) return llvm::any_of(code->children(), [&](const Stmt *child) { return maySet(child, way); });
    for (const auto &[parameter, argument] : llvm::zip(callee->parameters(), call->arguments()))
      if (variableIn(argument) == way && parameter->getType()->isPointerType())
        ways.insert(parameter);
      else if (maySet(argument, way))
        return true;
    return false;
  }
};

} // namespace

bool mayRunAgain(const Directive &loop, const VarDecl *variable) {
  bool isDeclared = isa<ParmVarDecl>(variable);
  return !functionOf(variable) || variable->getType()->isReferenceType() || variable->isInitCapture() ||
         mayRepeat(functionOf(variable)->getBody(), loop.marker ? loop.marker : loop.body, variable,
                   isDeclared);
}

bool runsOnce(const Directive &directive, const FunctionDecl *function, Linkage &linkage) {
  return runsOnce(directive.marker ? directive.marker : directive.body, function, linkage, 0);
}

bool isSetOnlyIn(const Directive &loop, Users users, Linkage &linkage, const Allocators &allocators,
                 const VarDecl *variable, bool pointee) {
  if (pointee && !variable->getType()->isPointerType()) return false;
  Search search{loop, users, functionOf(variable), linkage, allocators};
  search.ways.insert(variable);
  // First up to the variables that own the memory, and then down to all that they hand it to.
  for (std::size_t k = 0; k < search.ways.size(); k++)
    if (const VarDecl *way = search.ways[k];
        !search.startsUnset(way, pointee && way->getType()->isPointerType()))
      return false;
  for (std::size_t k = 0; k < search.ways.size(); k++)
    if (const VarDecl *way = search.ways[k]; search.maySet(functionOf(way)->getBody(), way)) return false;
  return users != Users::OneRun || !mayRunAgain(loop, variable);
}

} // namespace hpdlc
