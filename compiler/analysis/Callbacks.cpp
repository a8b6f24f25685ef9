// What a library function reaches beyond its arguments: the program's functions that it calls, and the memory
// that views and those functions' results refer to.
#include "analysis/Interpreter.h"
#include "analysis/Types.h"

#include <clang/AST/DeclTemplate.h>

using namespace clang;

namespace hpdl {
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

} // namespace

void Interpreter::follow(const Value &value, QualType type, bool mayWrite, const Call &call) {
  const auto refuseWrites = [&] {
    obstacle(Obstacle::Opaque, call.source, "a library function may write through an iterator or a view");
  };
  if (type->isPointerType() || type->isReferenceType()) {
    const QualType target = type->getPointeeType();
    if (value.sym.base() == 0 || target->isFunctionType() || derivesFromStandard(target, "ios_base")) return;
    if (isOwn(value)) {
      if ((target->isPointerType() || isView(target)) && holdsPointers_.contains(value.sym.base()))
        readAnything(call.source);
      return;
    }
    if (mayWrite && !target.isConstQualified()) refuseWrites();
    if (type->isReferenceType() && isSelfContained(target))
      touchObject({value, target}, false, call);
    else if (isPlain(target))
      touch(Access::Read, {value + Sym::unknown(value.sym) * sizeOf(target), target}, call.source, true);
    else
      readAnything(call.source);
  } else if (isView(type)) {
    const bool known =
        forEachScalar(type, context_, 16, [&](QualType scalar, std::int64_t at, const FieldDecl *) {
          if (scalarName(scalar, context_) == "pointer")
            follow(peek(value + at, scalar), scalar, mayWrite, call);
        });
    if (known || (isOwn(value) && !holdsPointers_.contains(value.sym.base()))) return;
    readAnything(call.source);
    if (mayWrite) refuseWrites();
  }
}

std::vector<const FunctionDecl *>
Interpreter::callBack(const Argument &callable, const std::vector<Area> &elements, const Expr *source) {
  const QualType type = callable.type.getNonReferenceType();
  std::vector<const FunctionDecl *> bodies;
  if (const CXXRecordDecl *record = type->getAsCXXRecordDecl()) {
    if (standardName(type) == "function")
      unseen({nullptr, callable, {}, source}, "it calls through a std::function");
    else if (isSystem(record) && isCallable(record) && holdsFunction(type))
      unseen({nullptr, callable, {}, source}, "it calls through a pointer");
    // A wrapper hands what it has bound to the function that it calls.
    if (isCallable(record)) follow(callable.value, type, true, {nullptr, callable, {}, source});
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
    unseen({nullptr, std::nullopt, {}, source}, "it calls through a pointer");
  } else if (type->isFunctionType() || type->isFunctionPointerType()) {
    const Sym target = type->isPointerType() && callable.type->isReferenceType()
                           ? peek(callable.value, type).sym
                           : callable.value.sym;
    if (target.kind() == Sym::Function)
      bodies.push_back(static_cast<const FunctionDecl *>(target.key()));
    else if (target != 0)
      unseen({nullptr, std::nullopt, {}, source}, "it calls through a pointer");
  }
  for (const FunctionDecl *body : bodies) callRepeatedly(body, callable.value, elements, source);
  return bodies;
}

void Interpreter::callRepeatedly(const FunctionDecl *body, std::optional<Value> object,
                                 const std::vector<Area> &elements, const Expr *source) {
  // A function that was not passed may be part of an iterator or a view, which the library writes through.
  const bool hidden = !object;
  // Any element of the right type may be passed, or else a temporary.
  const auto anyElement = [&](QualType wanted) {
    std::optional<Value> value;
    for (const Area &element : elements)
      if (element.type->isVoidType() || context_.hasSameUnqualifiedType(element.type, wanted))
        value = value ? select(Sym::unknown(), *value, element.address) : element.address;
    return value;
  };
  const auto anyObject = [&](QualType wanted) {
    return anyElement(wanted).value_or(isSelfContained(wanted) ? heap() : Sym::unknownPointer());
  };
  const auto callOnce = [&] {
    Call call{body, std::nullopt, {}, source};
    if (const auto *method = dyn_cast<CXXMethodDecl>(body)) {
      const QualType type = context_.getRecordType(method->getParent());
      // The library's own summary covers the bytes of an element that it makes or replaces.
      const bool made = isa<CXXConstructorDecl>(method) || (!method->isConst() && isSelfContained(type));
      call.object = Argument{object ? *object : made ? Value(heap()) : anyObject(type), type};
    }
    for (const ParmVarDecl *parameter : body->parameters()) {
      const QualType wanted = parameter->getType();
      const auto element = anyElement(wanted.getNonReferenceType());
      const bool byAddress =
          wanted->isReferenceType() || wanted->isRecordType() || (element && elements[0].type->isVoidType());
      call.arguments.push_back({byAddress ? anyObject(wanted.getNonReferenceType())
                                : element ? peek(*element, wanted)
                                          : anyValue(wanted),
                                wanted});
    }
    const Value result = invoke(call);
    if (!returnsOperand(body)) follow(result, body->getReturnType(), hidden, call);
  };
  const Expr *outer = std::exchange(systemCall_, nullptr);
  repeat([] { return truth(Sym::unknown()); }, callOnce, [] {});
  systemCall_ = outer;
}

void Interpreter::callBackAll(const Call &call, const std::vector<Area> &elements) {
  if (call.object && !isOwn(call.object->value) && isContainer(call.object->type) &&
      holdsFunction(call.object->type))
    unseen(call, "it compares through a pointer");
  std::vector<const FunctionDecl *> done;
  for (const Argument &argument : call.arguments)
    llvm::append_range(done, callBack(argument, elements, call.source));
  for (const FunctionDecl *hidden : program_.calledBack(call.callee))
    if (!llvm::is_contained(done, hidden)) callRepeatedly(hidden, std::nullopt, elements, call.source);
}

} // namespace hpdl
