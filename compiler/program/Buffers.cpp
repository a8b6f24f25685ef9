// Which code can see a buffer, as its address is handed from function to function.
#include "basic/Types.h"
#include "program/Linkage.h"

using namespace clang;

namespace hpdlc {
namespace {

bool isVector(QualType type) { return standardName(type.getNonReferenceType()) == "vector"; }

/// Whether a variable of this type is another way to memory that exists already, and to no further memory.
bool isAlias(QualType type) {
  return (type->isPointerType() || type->isReferenceType()) &&
         (type->isVoidPointerType() || isPlain(type->getPointeeType()) ||
          (type->isReferenceType() && isVector(type)));
}

/// The variable that holds, or points to, the memory that this address or object lies in.
const DeclRefExpr *bufferIn(const Expr *value) {
  value = value->IgnoreParens();
  if (const auto *name = dyn_cast<DeclRefExpr>(value)) return isa<VarDecl>(name->getDecl()) ? name : nullptr;
  if (const auto *full = dyn_cast<FullExpr>(value)) return bufferIn(full->getSubExpr());
  if (const auto *conversion = dyn_cast<CastExpr>(value)) {
    const CastKind kind = conversion->getCastKind();
    const Expr *operand = conversion->getSubExpr()->IgnoreParens();
    const bool keeps = kind == CK_NoOp || kind == CK_BitCast || kind == CK_ArrayToPointerDecay ||
                       (kind == CK_LValueToRValue && isa<DeclRefExpr>(operand));
    return keeps ? bufferIn(operand) : nullptr;
  }
  if (const auto *sum = dyn_cast<BinaryOperator>(value); sum && sum->isAdditiveOp())
    return sum->getLHS()->getType()->isPointerType() ? bufferIn(sum->getLHS()) : nullptr;
  if (const auto *address = dyn_cast<UnaryOperator>(value); address && address->getOpcode() == UO_AddrOf)
    return isPlain(address->getSubExpr()->getType()) ? bufferIn(address->getSubExpr()) : nullptr;
  if (const auto *element = dyn_cast<ArraySubscriptExpr>(value)) return bufferIn(element->getBase());
  if (const auto *element = dyn_cast<CXXOperatorCallExpr>(value))
    return element->getOperator() == OO_Subscript && isVector(element->getArg(0)->getType())
               ? bufferIn(element->getArg(0))
               : nullptr;
  const auto *call = dyn_cast<CXXMemberCallExpr>(value);
  return call && call->getMethodDecl() && nameOf(call->getMethodDecl()) == "data" &&
                 isVector(call->getObjectType())
             ? bufferIn(call->getImplicitObjectArgument())
             : nullptr;
}

/// Whether the function could hand its caller a pointer to one of its statics.
bool mayGivePointer(const FunctionDecl *function) {
  const auto isNumbers = [](QualType type) { return type->isVoidType() || isSelfContained(type); };
  return !isNumbers(function->getReturnType()) ||
         llvm::any_of(function->parameters(), [&](const ParmVarDecl *one) {
           const QualType target = one->getType()->getPointeeType();
           return !isNumbers(target.isNull() ? one->getType() : target);
         });
}

bool isCallOf(const Stmt &code, StringRef name) {
  const auto *call = dyn_cast<CallExpr>(&code);
  const FunctionDecl *callee = call && call->getNumArgs() > 0 ? call->getDirectCallee() : nullptr;
  return callee && isSystem(callee) && nameOf(callee) == name;
}

/// The values that a function's body returns, without their casts.
void findResults(const Stmt *code, std::vector<const Expr *> &results) {
  if (!code || isa<LambdaExpr>(code)) return;
  if (const auto *exit = dyn_cast<ReturnStmt>(code); exit && exit->getRetValue())
    results.push_back(exit->getRetValue()->IgnoreParenCasts());
  for (const Stmt *child : code->children()) findResults(child, results);
}

} // namespace

void Program::noteOverwriting(const Stmt &code, bool inDirective) {
  const auto *assignment = dyn_cast<BinaryOperator>(&code);
  const Expr *target =
      assignment && assignment->getOpcode() == BO_Assign ? assignment->getLHS()->IgnoreParens() : nullptr;
  if (const auto *name = dyn_cast_or_null<DeclRefExpr>(target)) {
    const auto *pointer = dyn_cast<VarDecl>(name->getDecl());
    if (!pointer || !pointer->hasLocalStorage() || isa<ParmVarDecl>(pointer) ||
        !pointer->getType()->isPointerType() || !isAlias(pointer->getType()))
      return;
    noteBinding(pointer, assignment->getRHS());
    receivers_[name] = nullptr;
    return;
  }
  const Expr *filled = isCallOf(code, "memset")               ? cast<CallExpr>(code).getArg(0)
                       : target && isPlain(target->getType()) ? target
                                                              : nullptr;
  if (const DeclRefExpr *name = filled && !inDirective ? bufferIn(filled) : nullptr)
    receivers_[name] = nullptr;
}

bool Program::isFreshlyReturned(const Expr *value, int depth) const {
  constexpr int deepest = 4;
  if (isFresh(value)) return true;
  const auto *call = dyn_cast<CallExpr>(value->IgnoreParenCasts());
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  if (!callee || isa<CXXMethodDecl>(callee) || depth == deepest) return false;
  const FunctionDecl *wrapper = linkage.definitionOf(callee);
  if (!wrapper->hasBody() || isSystem(wrapper) || wrapper->hasAttr<WeakAttr>()) return false;

  const Program &unit = linkage.unitOf(wrapper);
  const auto isMade = [&](const Expr *one) { return unit.isFreshlyReturned(one, depth + 1); };
  std::vector<const Expr *> results;
  findResults(wrapper->getBody(), results);
  return !results.empty() && llvm::all_of(results, [&](const Expr *result) {
    const auto *name = dyn_cast<DeclRefExpr>(result);
    const auto *pointer = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    if (!pointer) return isMade(result);
    return pointer->hasLocalStorage() && !isa<ParmVarDecl>(pointer) && pointer->getType()->isPointerType() &&
           isAlias(pointer->getType()) && llvm::all_of(unit.bindings_.lookup(pointer), isMade) &&
           llvm::all_of(unit.references(pointer), [&](const Reference &use) {
             const auto receiver = unit.receivers_.find(use.expression);
             return use.use == Reference::Allocate || use.use == Reference::Release ||
                    llvm::is_contained(results, use.expression) ||
                    (receiver != unit.receivers_.end() && !receiver->second);
           });
  });
}

void Program::noteBinding(const VarDecl *variable, const Expr *value) {
  if (!isAlias(variable->getType())) return;
  bindings_[variable].push_back(value);
  if (const DeclRefExpr *name = bufferIn(value)) receivers_[name] = variable;
}

void Program::noteCall(const CallExpr &call) {
  const FunctionDecl *callee = call.getDirectCallee();
  if (!callee || !callee->getIdentifier()) return;
  if (const auto *member = dyn_cast<CXXMemberCallExpr>(&call);
      member && isVector(member->getObjectType()) &&
      llvm::is_contained({"size", "empty", "resize", "reserve", "assign", "clear"}, callee->getName()))
    if (const DeclRefExpr *name = bufferIn(member->getImplicitObjectArgument())) receivers_[name] = nullptr;
  if (isCallOf(call, "posix_memalign"))
    if (const auto *address = dyn_cast<UnaryOperator>(call.getArg(0)->IgnoreParenCasts());
        address && address->getOpcode() == UO_AddrOf)
      if (const auto *name = dyn_cast<DeclRefExpr>(address->getSubExpr()->IgnoreParens());
          name && name->getDecl()->getType()->isPointerType())
        receivers_[name] = nullptr;
  const FunctionDecl *definition = callee->getDefinition();
  const auto *method = dyn_cast<CXXMethodDecl>(callee);
  if (!definition || isSystem(definition) || definition->hasAttr<WeakAttr>() ||
      (method && method->isVirtual()) || call.getNumArgs() < definition->getNumParams())
    return;
  calledNames_.insert(call.getCallee()->IgnoreParenImpCasts());
  for (const auto &[parameter, argument] : llvm::zip(definition->parameters(), call.arguments()))
    noteBinding(parameter, argument);
}

bool Program::addOrigins(const VarDecl *variable, llvm::SetVector<const VarDecl *> &origins) const {
  const QualType type = variable->getType();
  if (!variable->hasLocalStorage() || !isAlias(type))
    return !type->isReferenceType() && !(type->isPointerType() && isa<ParmVarDecl>(variable)) &&
           (!type->isPointerType() || llvm::all_of(linkage.declarationsOf(variable), [&](const Decl *one) {
             const Expr *value = cast<VarDecl>(one)->getAnyInitializer();
             return !value || isFresh(value);
           }));
  const auto bound = bindings_.find(variable);
  if (isa<ParmVarDecl>(variable)) {
    const auto *function = dyn_cast<FunctionDecl>(variable->getDeclContext());
    if (bound == bindings_.end() || !function || strangersCanName(function) ||
        !llvm::all_of(allReferences(function),
                      [&](const Reference &use) { return calledNames_.contains(use.expression); }))
      return false;
  }
  return bound == bindings_.end() || llvm::all_of(bound->second, [&](const Expr *value) {
           const DeclRefExpr *name = bufferIn(value);
           if (name) origins.insert(cast<VarDecl>(name->getDecl())->getCanonicalDecl());
           return name || isFreshlyReturned(value);
         });
}

bool Program::isConfined(const VarDecl *variable, bool pointee, bool passed,
                         const llvm::DenseSet<const FunctionDecl *> &callees, SetsFirst setsFirst) const {
  // First up to the variables that own the memory, and then down to all that they hand it to.
  llvm::SetVector<const VarDecl *> ways;
  ways.insert(variable->getCanonicalDecl());
  if (pointee || variable->getType()->isReferenceType())
    for (std::size_t k = 0; k < ways.size(); k++)
      if (!linkage.unitOf(ways[k]).addOrigins(ways[k], ways)) return false;
  if (ways.size() > 1 && !passed) return false;

  for (std::size_t k = 0; k < ways.size(); k++) {
    const VarDecl *way = ways[k];
    if (strangersCanName(way) && (!way->isStaticLocal() || way->hasAttr<SectionAttr>())) return false;
    llvm::DenseSet<const FunctionDecl *> checked;
    std::function<bool(const Reference &)> inside = [&](const Reference &use) {
      if (use.directive && setsFirst(*use.directive, use.function, way)) return true;
      if (!use.function || use.function->isMain() || way->hasLocalStorage()) return false;
      // A function that sets its own static before use does so for every caller.
      if (k == 0 && way->getDeclContext() == use.function && !(escapes(way) && mayGivePointer(use.function)))
        return callees.contains(use.function);
      if (!checked.insert(use.function).second) return true;
      const std::vector<Reference> calls = allReferences(use.function);
      return !strangersCanName(use.function) && !isa<CXXMethodDecl>(use.function) && !calls.empty() &&
             llvm::all_of(calls, inside);
    };
    const bool holder = k == 0 ? pointee : way->getType()->isPointerType() || isVector(way->getType());
    for (const Reference &use : allReferences(way)) {
      if (holder && (use.use == Reference::Allocate || use.use == Reference::Release)) continue;
      checked.clear();
      if (inside(use)) continue;
      const auto &receivers = linkage.unitOf(use.expression->getDecl()).receivers_;
      const auto receiver = receivers.find(use.expression);
      if (!passed || receiver == receivers.end() ||
          (!holder && !isAggregate(way->getType().getNonReferenceType())))
        return false;
      if (receiver->second) ways.insert(receiver->second);
    }
  }
  return true;
}

} // namespace hpdlc
