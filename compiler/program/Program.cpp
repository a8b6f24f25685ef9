#include "program/Program.h"

#include "basic/Types.h"
#include "program/Linkage.h"

#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Analysis/CFG.h>

using namespace clang;

namespace hpdlc {

static SourceLocation definedAt(const FunctionDecl *function) {
  const Stmt *body = function->getBody();
  return body ? body->getBeginLoc() : SourceLocation();
}

static const FunctionDecl *calleeOf(const Stmt *code) {
  const auto *call = dyn_cast<CallExpr>(code);
  return call ? call->getDirectCallee() : nullptr;
}

bool Program::isFresh(const Expr *value) const {
  value = value->IgnoreParenCasts();
  const FunctionDecl *callee = calleeOf(value);
  if (const auto *creation = dyn_cast<CXXNewExpr>(value))
    return llvm::none_of(creation->placement_arguments(),
                         [](const Expr *place) { return place->getType()->isPointerType(); });
  return isa<IntegerLiteral, CXXNullPtrLiteralExpr, GNUNullExpr>(value) ||
         (callee && allocators_.allocates(*callee));
}

static bool isElsewhere(const Decl *decl) {
  const auto *function = dyn_cast<FunctionDecl>(decl);
  const auto *variable = dyn_cast<VarDecl>(decl);
  return !isSystem(decl) && ((function && !function->isDefined() && !function->isTrivial()) ||
                             (variable && !variable->hasDefinition()));
}

Program::Program(ASTContext &context, const Pragmas &pragmas, const Allocators &allocators, Linkage &linkage)
    : context(context), pragmas(pragmas), linkage(linkage), allocators_(allocators) {
  for (const Decl *decl : context.getTranslationUnitDecl()->decls()) visit(decl);
}

Program::~Program() = default;

void Program::visit(const Decl *decl) {
  if (!decl || isSystem(decl) || !visited_.insert(decl).second) return;
  Scope outside;
  noteExternal(decl);
  if (const auto *function = dyn_cast<FunctionDecl>(decl))
    visitFunction(function);
  else if (const auto *functions = dyn_cast<FunctionTemplateDecl>(decl))
    for (const FunctionDecl *instance : functions->specializations()) visit(instance->getDefinition());
  else if (const auto *classes = dyn_cast<ClassTemplateDecl>(decl))
    for (const Decl *instance : classes->specializations()) visit(instance);
  else if (const auto *variables = dyn_cast<VarTemplateDecl>(decl))
    for (const Decl *instance : variables->specializations()) visit(instance);
  else if (const auto *friendship = dyn_cast<FriendDecl>(decl))
    visit(friendship->getFriendDecl());
  else if (const auto *variable = dyn_cast<VarDecl>(decl))
    visit(variable->getInit(), outside);
  else if (const auto *field = dyn_cast<FieldDecl>(decl))
    visit(field->getInClassInitializer(), outside);
  else if (const auto *members = dyn_cast<DeclContext>(decl); members && !members->isDependentContext())
    for (const Decl *member : members->decls()) visit(member);
}

void Program::noteExternal(const Decl *decl) {
  if (isa<FunctionDecl, VarDecl>(decl) && cast<NamedDecl>(decl)->isExternallyVisible())
    externals_.insert(cast<NamedDecl>(decl->getCanonicalDecl()));
}

/// Whether the expression only names the function that a call runs.
static bool isCallee(const Stmt *name, ArrayRef<const Stmt *> parents) {
  for (const Stmt *parent : llvm::reverse(parents))
    if (!isa<ImplicitCastExpr, ParenExpr>(parent))
      return isa<CallExpr>(parent) && cast<CallExpr>(parent)->getCallee()->IgnoreParenImpCasts() == name &&
             cast<CallExpr>(parent)->getDirectCallee();
  return false;
}

void Program::visitFunction(const FunctionDecl *function) {
  const auto *method = dyn_cast<CXXMethodDecl>(function);
  if (method) linkage.indirectCalls.note(*method);
  overridesWhat_ |= method && method->isVirtual() && nameOf(method) == "what";
  Scope caller;
  for (const ParmVarDecl *parameter : function->parameters())
    if (parameter->hasDefaultArg() && !parameter->hasUninstantiatedDefaultArg() &&
        !parameter->hasInheritedDefaultArg())
      visit(parameter->getDefaultArg(), caller);
  if (!function->doesThisDeclarationHaveABody() || function->isDependentContext() || !function->getBody())
    return;
  functions_.push_back(function);
  hasMain_ |= function->isMain();
  Scope scope;
  scope.function = function;
  for (const ParmVarDecl *parameter : function->parameters())
    names_[function][parameter->getName()].push_back(parameter);
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function))
    for (const CXXCtorInitializer *initializer : constructor->inits()) visit(initializer->getInit(), scope);
  visit(function->getBody(), scope);
}

/// The innermost of `parents` around this one, other than parentheses and casts.
static const Stmt *userOf(const Stmt *code, ArrayRef<const Stmt *> parents) {
  const auto outer = llvm::make_range(std::next(llvm::find(llvm::reverse(parents), code)), parents.rend());
  const auto user =
      llvm::find_if(outer, [](const Stmt *one) { return !isa<ParenExpr, CastExpr, FullExpr>(one); });
  return user == outer.end() ? nullptr : *user;
}

/// As the value of `w = malloc(n)` is in `v = w = malloc(n)`.
static bool isHandedOn(const Stmt *assignment, ArrayRef<const Stmt *> parents) {
  const Stmt *user = userOf(assignment, parents);
  if (const auto *binary = dyn_cast_or_null<BinaryOperator>(user))
    return !binary->isEqualityOp() && !binary->isLogicalOp() &&
           !(binary->isCommaOp() && !isHandedOn(binary, parents));
  if (const auto *unary = dyn_cast_or_null<UnaryOperator>(user)) return unary->getOpcode() != UO_LNot;
  return isa_and_nonnull<Expr, DeclStmt, ReturnStmt>(user) || llvm::any_of(parents, llvm::IsaPred<StmtExpr>);
}

void Program::visit(const Stmt *code, Scope &scope) {
  if (!code) return;
  if (const Directive *directive = pragmas.directiveAt(code)) {
    if (directive->kind == Directive::Proxy) return;
    if (scope.function) aware_.insert(definedAt(scope.function));
    if (scope.function && !scope.directive && directive->kind == Directive::Single)
      singles_.emplace_back(directive, scope.function);
    for (const Decomposition &array : directive->arrays)
      if (const auto *name = dyn_cast<DeclRefExpr>(array.array->IgnoreParenImpCasts()))
        decomposed_.insert(name->getDecl());
    const Directive *outer = std::exchange(scope.directive, scope.directive ? scope.directive : directive);
    scope.parents.push_back(code);
    visit(directive->body, scope);
    scope.parents.pop_back();
    scope.directive = outer;
    return;
  }
  if (isa<Expr>(code) && !cast<Expr>(code)->getType().isNull() && !isCallee(code, scope.parents))
    linkage.indirectCalls.note(*cast<Expr>(code));
  if (const auto *name = dyn_cast<DeclRefExpr>(code)) {
    if (name->isNonOdrUse() == NOUR_Unevaluated) return;
    noteExternal(name->getDecl());
    const Reference reference{classify(name, scope), name, scope.function, scope.directive};
    const Decl *target = name->getDecl()->getCanonicalDecl();
    references_[target].push_back(reference);
    referenceAt_[name] = reference;
    namesOtherFiles_ |= isElsewhere(target);
    namesErrno_ |= name->getDecl()->getIdentifier() && name->getDecl()->getName() == "__errno_location";
    if (reference.use == Reference::Escape) escaping_.insert(target);
    if (const auto *function = dyn_cast<FunctionDecl>(target))
      usesLongjmp_ |= function->getIdentifier() && function->getName().ends_with("setjmp");
    return;
  }
  const auto *construction = dyn_cast<CXXConstructExpr>(code);
  const auto *member = dyn_cast<MemberExpr>(code);
  namesOtherFiles_ |= (construction && isElsewhere(construction->getConstructor())) ||
                      (member && isElsewhere(member->getMemberDecl()));
  if (const auto *call = dyn_cast<CallExpr>(code); call && scope.function)
    calls_.emplace_back(call, scope.function);
  if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(code);
      argument && isa<DeclRefExpr>(argument->getExpr()->IgnoreParenImpCasts()))
    linkage.indirectCalls.note(*argument->getExpr()->IgnoreParenImpCasts());
  if (const auto *call = dyn_cast<CallExpr>(code)) noteCall(*call);
  if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(code);
      size && !size->isArgumentType() && !size->getTypeOfArgument()->isVariableArrayType())
    return;
  if (isa<LabelStmt>(code)) withLabels_.insert(scope.function);
  hasHandlers_ |= isa<CXXTryStmt>(code);
  if (const auto *declarations = dyn_cast<DeclStmt>(code))
    for (const Decl *decl : declarations->decls()) {
      const auto *variable = dyn_cast<VarDecl>(decl);
      if (!variable) visit(decl);
      if (!variable || !variable->getIdentifier()) continue;
      names_[scope.function][variable->getName()].push_back(variable);
      if (variable->hasLocalStorage() && variable->getInit()) noteBinding(variable, variable->getInit());
      const std::size_t depth = scope.parents.size();
      if (!scope.directive && depth && isa<CompoundStmt>(scope.parents.back()) &&
          !(depth > 1 && isa<SwitchStmt>(scope.parents[depth - 2])))
        blockScoped_.insert(variable);
    }
  scope.parents.push_back(code);
  if (isa<BinaryOperator, CallExpr>(code) && !isHandedOn(code, scope.parents))
    noteOverwriting(*code, scope.directive != nullptr);
  if (const auto *lambda = dyn_cast<LambdaExpr>(code)) {
    lambdas_[lambda->getLambdaClass()->getLocation()].push_back(lambda);
    for (const Expr *capture : lambda->capture_inits()) visit(capture, scope);
    if (lambda->isGenericLambda())
      visit(lambda->getDependentCallOperator());
    else
      visit(lambda->getCallOperator());
  } else {
    for (const Stmt *child : code->children()) visit(child, scope);
  }
  scope.parents.pop_back();
}

/// As in `w = realloc(w, n)`.
static bool isAssignedTo(const ValueDecl *variable, const Stmt *call, ArrayRef<const Stmt *> parents) {
  const auto *assignment = dyn_cast_or_null<BinaryOperator>(userOf(call, parents));
  const auto *target = assignment ? dyn_cast<DeclRefExpr>(assignment->getLHS()->IgnoreParens()) : nullptr;
  return target && assignment->getOpcode() == BO_Assign && target->getDecl() == variable;
}

/// As in `long &r = (t = 1)` and `&++t`, where the result of a change is the variable itself.
static bool isBound(const Stmt *change, ArrayRef<const Stmt *> parents) {
  if (!cast<Expr>(change)->isGLValue()) return false;
  for (const Stmt *user :
       llvm::make_range(std::next(llvm::find(llvm::reverse(parents), change)), parents.rend())) {
    const auto *binary = dyn_cast<BinaryOperator>(user);
    if (binary && binary->isCommaOp() && binary->getLHS() == change) return false;
    if (!isa<Expr>(user)) return isa<DeclStmt, ReturnStmt>(user);
    if (!isa<ParenExpr, ConditionalOperator, CastExpr, FullExpr, BinaryOperator, UnaryOperator, MemberExpr>(
            user))
      return true;
    if (!cast<Expr>(user)->isGLValue())
      return !isa<CastExpr>(user) || cast<CastExpr>(user)->getCastKind() == CK_ArrayToPointerDecay;
    change = user;
  }
  return true;
}

Program::Reference::Use Program::classify(const DeclRefExpr *name, const Scope &scope) const {
  const Stmt *child = name;
  bool loaded = false, element = false, constant = false;
  for (const Stmt *parent : llvm::reverse(scope.parents)) {
    const auto *cast = dyn_cast<CastExpr>(parent);
    const auto *binary = dyn_cast<BinaryOperator>(parent);
    const auto *unary = dyn_cast<UnaryOperator>(parent);
    const auto *member = dyn_cast<MemberExpr>(parent);
    const FunctionDecl *callee = calleeOf(parent);
    if (cast && cast->getCastKind() == CK_LValueToRValue) {
      if (element) return Reference::Element;
      loaded = true;
    } else if (loaded) {
      if (isa<CXXDeleteExpr>(parent) ||
          (callee && allocators_.frees(*callee) &&
           (callee->getReturnType()->isVoidType() || isAssignedTo(name->getDecl(), parent, scope.parents))) ||
          (unary && unary->getOpcode() == UO_LNot) || (binary && binary->isEqualityOp()) ||
          (cast && cast->getCastKind() == CK_PointerToBoolean))
        return Reference::Release;
      if (!cast && !isa<ParenExpr>(parent)) return Reference::Value;
    } else if (binary && binary->isAssignmentOp() && binary->getLHS() == child) {
      if (isBound(binary, scope.parents)) return Reference::Escape;
      if (element) return Reference::Element;
      if (binary->isCompoundAssignmentOp()) return Reference::Change;
      return isFresh(binary->getRHS()) &&
                     !(name->getType()->isPointerType() && isHandedOn(binary, scope.parents))
                 ? Reference::Allocate
                 : Reference::Overwrite;
    } else if (unary && unary->isIncrementDecrementOp()) {
      return isBound(unary, scope.parents) ? Reference::Escape
             : element                     ? Reference::Element
                                           : Reference::Change;
    } else if (isa<ArraySubscriptExpr>(parent) || (member && isa<FieldDecl>(member->getMemberDecl()))) {
      element = true;
    } else if (cast && cast->getCastKind() == CK_NoOp && !isa<ExplicitCastExpr>(cast)) {
      constant |= cast->getType().isConstQualified();
    } else if (const auto *call = dyn_cast<CallExpr>(parent)) {
      // std::max(m, e) takes a reference and keeps none.
      const bool borrowed = constant && call->getDirectCallee() && isSystem(call->getDirectCallee()) &&
                            name->getType()->isScalarType() && !isView(call->getType()) &&
                            !call->getType()->isPointerType();
      // It may return the reference, which the program can keep.
      if (!borrowed || !call->isGLValue() ||
          !context.hasSameType(call->getType(), name->getType().withConst()))
        return borrowed ? Reference::Value : Reference::Escape;
    } else if (cast ? isa<ExplicitCastExpr>(cast) && cast->isGLValue()
                    : !isa<ParenExpr, ConditionalOperator>(parent)) {
      return Reference::Escape;
    }
    child = parent;
  }
  return loaded ? Reference::Value : Reference::Escape;
}

bool Program::makeAware(const FunctionDecl *function) {
  const auto *method = dyn_cast<CXXMethodDecl>(function);
  const bool mustStayConstant = function->isConstexpr() && !(method && method->getParent()->isLambda());
  return !mustStayConstant && !function->isImplicit() && !function->isDefaulted() &&
         isa<CompoundStmt>(function->getBody()) && aware_.insert(definedAt(function)).second;
}

bool Program::isAware(const FunctionDecl *function) const {
  return (owns(function) ? *this : linkage.unitOf(function)).aware_.contains(definedAt(function));
}

bool Program::overridesWhat() const {
  return llvm::any_of(linkage.units, [](const Program &unit) { return unit.overridesWhat_; });
}

bool Program::strangersCanName(const NamedDecl *decl) const {
  // The linker gives the bounds of a section names of their own, and `used` is for assembly.
  if (decl->hasAttr<SectionAttr>() || decl->hasAttr<UsedAttr>()) return true;
  return !linkage.isClosed() &&
         (linkage.units.size() > 1 ? decl->isExternallyVisible() : othersCanName(decl));
}

std::vector<Program::Reference> Program::allReferences(const Decl *decl) const {
  std::vector<Reference> all;
  for (const Decl *one : linkage.declarationsOf(decl))
    llvm::append_range(all, linkage.unitOf(one).references(one));
  return all;
}

ArrayRef<Program::Reference> Program::references(const Decl *decl) const {
  const auto found = references_.find(decl->getCanonicalDecl());
  return found == references_.end() ? ArrayRef<Reference>() : ArrayRef(found->second);
}

bool Program::escapes(const VarDecl *variable) const {
  if (variable->hasLocalStorage() && owns(variable)) return escaping_.contains(variable);
  return llvm::any_of(linkage.declarationsOf(variable),
                      [&](const Decl *one) { return linkage.unitOf(one).escaping_.contains(one); });
}

bool Program::escapesOutsideDirectives(const VarDecl *variable) const {
  return llvm::any_of(references(variable),
                      [](const Reference &use) { return use.use == Reference::Escape && !use.directive; });
}

bool Program::isDeclaredIn(const VarDecl *variable, const Directive &directive) const {
  return owns(variable) &&
         context.getSourceManager().isPointWithin(variable->getLocation(), directive.body->getBeginLoc(),
                                                  directive.body->getEndLoc());
}

const std::vector<const FunctionDecl *> &Program::calledBack(const FunctionDecl *library) {
  const auto [entry, added] = calledBack_.try_emplace(library);
  std::vector<const FunctionDecl *> &found = entry->second;
  if (!added || !library->isTemplateInstantiation()) return found;
  llvm::DenseSet<const FunctionDecl *> seen;
  std::vector<const Stmt *> work;
  std::function<void(const FunctionDecl *)> reach;
  const auto destroy = [&](QualType type) {
    if (const CXXRecordDecl *record = context.getBaseElementType(type)->getAsCXXRecordDecl();
        record && record->hasDefinition())
      reach(record->getDestructor());
  };
  reach = [&](const FunctionDecl *function) {
    if (!function || function->isTrivial() || !seen.insert(function).second) return;
    if (const auto *destructor = dyn_cast<CXXDestructorDecl>(function);
        destructor && !destructor->getParent()->isUnion()) {
      for (const FieldDecl *field : destructor->getParent()->fields()) destroy(field->getType());
      for (const CXXBaseSpecifier &base : destructor->getParent()->bases()) destroy(base.getType());
    }
    if (!isSystem(function) && !function->isDefaulted()) return found.push_back(function);
    work.push_back(function->getBody());
    if (const auto *constructor = dyn_cast_or_null<CXXConstructorDecl>(function->getDefinition()))
      for (const CXXCtorInitializer *initializer : constructor->inits())
        work.push_back(initializer->getInit());
  };
  for (reach(library); !work.empty();) {
    const Stmt *code = work.back();
    work.pop_back();
    if (!code) continue;
    if (const auto *call = dyn_cast<CallExpr>(code)) reach(call->getDirectCallee());
    if (const auto *construction = dyn_cast<CXXConstructExpr>(code)) reach(construction->getConstructor());
    if (const auto *deletion = dyn_cast<CXXDeleteExpr>(code);
        deletion && !deletion->getDestroyedType().isNull())
      destroy(deletion->getDestroyedType());
    if (const auto *member = dyn_cast<CXXDefaultInitExpr>(code)) work.push_back(member->getExpr());
    llvm::append_range(work, code->children());
  }
  return found;
}

std::vector<const DeclRefExpr *> Program::namesOf(const Decl *decl) const {
  std::vector<const DeclRefExpr *> names;
  for (const Reference &use : references(decl)) names.push_back(use.expression);
  return names;
}

bool Program::isNamedOnce(const VarDecl *variable) const { return references(variable).size() == 1; }

bool Program::isOnlyOneNamed(const VarDecl *variable, const FunctionDecl *function) const {
  for (const DeclContext *scope = function; scope; scope = scope->getParent()) {
    const auto names = names_.find(dyn_cast<FunctionDecl>(scope));
    if (names == names_.end()) continue;
    const auto found = names->second.find(variable->getName());
    if (found != names->second.end() && (found->second.size() > 1 || found->second[0] != variable))
      return false;
  }
  return true;
}

bool Program::canStaySpread(const VarDecl *variable) const {
  const QualType type = variable->getType();
  // A jump must not pass a declaration that has a cleanup, and longjmp runs none.
  if (!variable->hasLocalStorage() || !blockScoped_.contains(variable) || usesLongjmp_ ||
      withLabels_.contains(dyn_cast<Decl>(variable->getDeclContext())) || variable->hasAttr<CleanupAttr>())
    return false;
  if (!isAggregate(type) || !isPlain(type) || type.isConstant(context) || variable->isNRVOVariable())
    return false;
  return type->isVariablyModifiedType() || decomposed_.contains(variable) ||
         context.getTypeSizeInChars(type).getQuantity() >= worthSpreading;
}

const LambdaExpr *Program::pinnable(const CXXRecordDecl *closure) const {
  if (!owns(closure)) return nullptr;
  const std::vector<const LambdaExpr *> instances = lambdas_.lookup(closure->getLocation());
  const auto mine =
      llvm::find_if(instances, [&](const LambdaExpr *one) { return one->getLambdaClass() == closure; });
  if (mine == instances.end()) return nullptr;
  auto same = [](const LambdaCapture &a, const LambdaCapture &b) {
    if (a.getCaptureKind() != b.getCaptureKind() || a.capturesVLAType()) return false;
    return !a.capturesVariable() || a.getCapturedVar()->getLocation() == b.getCapturedVar()->getLocation();
  };
  llvm::DenseSet<SourceLocation> seen;
  for (const LambdaCapture &capture : (*mine)->captures())
    if (capture.capturesVariable() && !seen.insert(capture.getCapturedVar()->getLocation()).second)
      return nullptr; // The members of a pack.
  for (const LambdaExpr *other : instances)
    if (!std::ranges::equal((*mine)->captures(), other->captures(), same)) return nullptr;
  return *mine;
}

} // namespace hpdlc
