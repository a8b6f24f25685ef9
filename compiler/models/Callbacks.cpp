#include "models/Callbacks.h"

#include "basic/AnyClang.h"
#include "basic/Types.h"
#include "effects/Accesses.h"
#include "effects/InnerLoops.h"
#include "models/Objects.h"

#include <clang/AST/DeclTemplate.h>

using namespace clang;

namespace hpdlc {
namespace {

/// As `=`, `+=`, `++` and `<<` do.
bool returnsOperand(const FunctionDecl *function) {
  return function->getReturnType()->isReferenceType() &&
         !llvm::is_contained({OO_None, OO_Call, OO_Star, OO_Subscript}, function->getOverloadedOperator());
}

/// Whether the library's class holds a pointer to a function, as the result of std::bind may.
bool holdsFunction(QualType type) {
  if (type->isFunctionPointerType() || type->isFunctionReferenceType() || type->isMemberFunctionPointerType())
    return true;
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition() || !isSystem(record)) return false;
  return anyMember(*record, holdsFunction);
}

bool isCallable(const CXXRecordDecl *record) {
  const DeclarationName name = record->getASTContext().DeclarationNames.getCXXOperatorName(OO_Call);
  return record->hasDefinition() && record->getDefinition()->hasMemberName(name);
}

/// A parameter that refers to a base class of the elements may change any part of one.
void passAsBase(Machine &m, QualType wanted, const std::vector<Area> &elements, const Call &call) {
  const CXXRecordDecl *base = wanted->isReferenceType() ? wanted->getPointeeCXXRecordDecl() : nullptr;
  if (!base || wanted->getPointeeType().isConstQualified()) return;
  for (const Area &element : elements)
    if (const CXXRecordDecl *derived = element.type->getAsCXXRecordDecl();
        derived && derived->hasDefinition() && derived->isDerivedFrom(base))
      touchObject(m, element, true, call);
}

/// With `direct`, no other function stands between the elements and this one.
void callRepeatedly(Machine &m, const FunctionDecl *body, std::optional<Value> object,
                    const std::vector<Area> &elements, bool direct, const Expr *source) {
  // A function that was not passed may be part of an iterator or a view, which the library writes through.
  const bool hidden = !object;
  // A function of one argument gets elements. Another may get a key, a running total or a projection, and
  // its arguments are different elements, though one expression stands for them all.
  const bool onlyElements = direct && body->getNumParams() == 1;
  const auto anyElement = [&](QualType wanted) {
    std::optional<Value> value;
    for (const Area &element : elements)
      if (element.type->isVoidType() || m.context.hasSameUnqualifiedType(element.type, wanted))
        value = value ? select(Sym::unknown(), *value, element.address) : element.address;
    if (!value || onlyElements) return value;
    const bool converts = isa<CXXConstructorDecl>(body) && wanted->isPointerType();
    return std::optional(select(Sym::unknown(), *value, converts ? Sym::unknownPointer() : heap()));
  };
  const auto anyObject = [&](QualType wanted) {
    return anyElement(wanted).value_or(isSelfContained(wanted) ? heap() : Sym::unknownPointer());
  };
  const auto callOnce = [&] {
    Call call{body, std::nullopt, {}, source};
    if (const auto *method = dyn_cast<CXXMethodDecl>(body)) {
      const QualType type = declaredType(method->getParent());
      // The library's own summary covers the bytes of an element that it makes or replaces.
      const bool made = isa<CXXConstructorDecl>(method) ||
                        (!method->isConst() && isSelfContained(type) &&
                         (returnsOperand(method) || method->getReturnType()->isVoidType()));
      call.object = Argument{object ? *object : made ? Value(heap()) : anyObject(type), type};
    }
    for (const ParmVarDecl *parameter : body->parameters()) {
      const QualType wanted = parameter->getType();
      const auto element = anyElement(wanted.getNonReferenceType());
      if (!element) passAsBase(m, wanted, elements, call);
      const bool byAddress =
          wanted->isReferenceType() || wanted->isRecordType() || (element && elements[0].type->isVoidType());
      call.arguments.push_back({byAddress ? anyObject(wanted.getNonReferenceType())
                                : element ? peek(m, *element, wanted)
                                          : m.store.anyValue(wanted),
                                wanted});
    }
    const Value result = invoke(m, call);
    if (!returnsOperand(body)) follow(m, result, body->getReturnType(), hidden, call);
  };
  const InUserCode inUserCode(m);
  repeat(m, [] { return truth(Sym::unknown()); }, callOnce, [] {});
}

} // namespace

std::vector<const FunctionDecl *> callBack(Machine &m, const Argument &callable,
                                           const std::vector<Area> &elements, const Expr *source,
                                           bool direct) {
  const QualType type = callable.type.getNonReferenceType();
  std::vector<const FunctionDecl *> bodies;
  if (const CXXRecordDecl *record = type->getAsCXXRecordDecl()) {
    if (standardName(type) == "function")
      unseen(m, {nullptr, callable, {}, source}, Reason::CallThroughFunction);
    else if (isSystem(record) && isCallable(record) && holdsFunction(type))
      unseen(m, {nullptr, callable, {}, source}, Reason::CallThroughPointer);
    // A wrapper hands what it has bound to the function that it calls.
    if (isCallable(record)) follow(m, callable.value, type, true, {nullptr, callable, {}, source});
    for (const Decl *member : record->decls()) {
      if (const auto *generic = dyn_cast<FunctionTemplateDecl>(member))
        bodies.insert(bodies.end(), generic->spec_begin(), generic->spec_end());
      else if (const auto *method = dyn_cast<CXXMethodDecl>(member))
        bodies.push_back(method);
    }
    std::erase_if(bodies, [](const FunctionDecl *one) {
      return one->getOverloadedOperator() != OO_Call || isSystem(one) || !one->isUsed();
    });
  } else if (type->isMemberFunctionPointerType()) {
    unseen(m, {nullptr, std::nullopt, {}, source}, Reason::CallThroughPointer);
  } else if (type->isFunctionType() || type->isFunctionPointerType()) {
    const Sym target = type->isPointerType() && callable.type->isReferenceType()
                           ? peek(m, callable.value, type).sym
                           : callable.value.sym;
    if (target.kind() == Sym::Function)
      bodies.push_back(static_cast<const FunctionDecl *>(target.key()));
    else if (target != 0)
      unseen(m, {nullptr, std::nullopt, {}, source}, Reason::CallThroughPointer);
  }
  for (const FunctionDecl *body : bodies) callRepeatedly(m, body, callable.value, elements, direct, source);
  return bodies;
}

void callBackAll(Machine &m, const Call &call, const std::vector<Area> &elements) {
  if (call.object && !isOwn(call.object->value) && isContainer(call.object->type) &&
      holdsFunction(call.object->type))
    unseen(m, call, Reason::ComparesThroughPointer);
  const auto isFunction = [](const Argument &argument) {
    const QualType type = argument.type.getNonReferenceType();
    if (const CXXRecordDecl *record = type->getAsCXXRecordDecl())
      return isCallable(record) && standardName(type) != "identity";
    return type->isFunctionType() || type->isFunctionPointerType() || type->isMemberPointerType();
  };
  const bool direct = llvm::count_if(call.arguments, isFunction) == 1;
  const auto callEach = [&] {
    std::vector<const FunctionDecl *> done;
    for (const Argument &argument : call.arguments)
      llvm::append_range(done, callBack(m, argument, elements, call.source, direct));
    for (const FunctionDecl *hidden : m.program.calledBack(call.callee))
      if (!llvm::is_contained(done, hidden))
        callRepeatedly(m, hidden, std::nullopt, elements, false, call.source);
  };
  // The library may call them in any order, so each may see what the others change.
  if (llvm::count_if(call.arguments, isFunction) + m.program.calledBack(call.callee).size() > 1)
    forAllElements(m, heap(), callEach);
  else
    callEach();
}

} // namespace hpdlc
