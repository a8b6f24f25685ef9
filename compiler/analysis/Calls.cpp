// The interpreter's rules for calls: it runs the body if it has one, and otherwise falls back on what it
// knows.
#include "analysis/Interpreter.h"
#include "analysis/Library.h"
#include "analysis/Types.h"

#include <clang/AST/RecordLayout.h>
#include <clang/Basic/Builtins.h>

using namespace clang;

namespace hpdl {

constexpr std::size_t deepestCalls = 48;

std::vector<Interpreter::Argument> Interpreter::evaluateArguments(const FunctionDecl *callee,
                                                                  ArrayRef<const Expr *> list) {
  std::vector<Argument> arguments;
  for (const Expr *argument : list) {
    const std::size_t position = arguments.size();
    const QualType type =
        callee && position < callee->getNumParams() ? callee->getParamDecl(position)->getType() : QualType();
    const bool byReference = argument->isGLValue() && !type.isNull() && type->isReferenceType();
    arguments.push_back({byReference ? evaluate(argument) : valueOf(argument),
                         byReference ? type : argument->getType(), argument});
  }
  return arguments;
}

Value Interpreter::evaluateCall(const CallExpr *expression) {
  Call call{expression->getDirectCallee(), std::nullopt, {}, expression};
  ArrayRef<const Expr *> list(expression->getArgs(), expression->getNumArgs());
  const std::size_t accesses = effects_.accesses.size();
  const auto *method = dyn_cast_or_null<CXXMethodDecl>(call.callee);
  const Expr *object = nullptr;
  bool dispatches = method && method->isVirtual();
  if (const auto *memberCall = dyn_cast<CXXMemberCallExpr>(expression); memberCall && method) {
    object = memberCall->getImplicitObjectArgument();
    const auto *name = dyn_cast<MemberExpr>(expression->getCallee()->IgnoreParens());
    dispatches &= !name || !name->hasQualifier();
  } else if (method && isa<CXXOperatorCallExpr>(expression)) {
    object = list.front();
    list = list.drop_front();
  } else if (!call.callee) {
    if (isa<CXXPseudoDestructorExpr>(expression->getCallee()->IgnoreParens())) return 0;
    const Sym target = valueOf(expression->getCallee()).sym;
    if (target.kind() == Sym::Function) call.callee = static_cast<const FunctionDecl *>(target.key());
    if (isa_and_nonnull<CXXMethodDecl>(call.callee) && !call.callee->isStatic()) call.callee = nullptr;
  }
  switch (call.callee ? call.callee->getBuiltinID() : 0) {
  case Builtin::BI__builtin_is_constant_evaluated:
  case Builtin::BI__builtin_constant_p: return 0;
  case Builtin::BImove:
  case Builtin::BIforward:
  case Builtin::BIas_const:
  case Builtin::BImove_if_noexcept:
  case Builtin::BIaddressof:
  case Builtin::BI__addressof:
  case Builtin::BI__builtin_addressof: return evaluate(list[0]);
  default: break;
  }
  if (object) {
    const bool pointer = object->getType()->isPointerType();
    call.object = {pointer ? valueOf(object) : evaluate(object),
                   pointer ? object->getType()->getPointeeType() : object->getType(), object};
  }
  call.arguments = evaluateArguments(call.callee, list);
  if (call.object && method->getOverloadedOperator() == OO_Equal)
    for (Access &access : llvm::drop_begin(effects_.accesses, accesses))
      access.folds |= access.base == call.object->value.sym.base();
  if (dispatches && !isSystem(method)) {
    const CXXMethodDecl *exact = method->getDevirtualizedMethod(object, false);
    if (!exact || (exact->getParent() != method->getParent() && exact->getParent()->getNumBases() != 1))
      return unseen(call, "'" + method->getNameAsString() + "' is virtual");
    call.callee = exact;
  }
  if (!call.callee) return unseen(call, "it calls through a pointer");

  if (mode_ == Replicated && frames_.size() == 1 && program_.isAware(call.callee)) {
    for (Access &access : llvm::drop_begin(effects_.accesses, accesses)) access.beforeCall = true;
    // In a loop it is called again, after its own arguments.
    effects_.directiveCalls += loopDepth_ ? 2 : 1;
    return resultOf(call, Sym::unknownPointer());
  }
  return invoke(call);
}

void Interpreter::construct(const Value &address, const CXXConstructExpr *construction) {
  const CXXConstructorDecl *constructor = construction->getConstructor();
  const QualType type = construction->getType(), element = context_.getBaseElementType(type);
  ArrayRef<const Expr *> list(construction->getArgs(), construction->getNumArgs());
  if (construction->isElidable())
    if (const auto *made = dyn_cast<MaterializeTemporaryExpr>(list[0]->IgnoreParenNoopCasts(context_)))
      return initialise(address, type, made->getSubExpr());
  if (constructor->isTrivial() && list.empty()) {
    if (construction->requiresZeroInitialization())
      touch(Access::Write, {address, type}, construction, false);
    return;
  }
  const Value object =
      type->isArrayType()
          ? address + range(0, Sym::apply("div", {sizeOf(type), sizeOf(element)}) - 1) * sizeOf(element)
          : address;
  invoke({constructor, Argument{object, element}, evaluateArguments(constructor, list), construction});
}

Value Interpreter::invoke(const Call &call) {
  if (!state_.running()) return resultOf(call, 0);
  const FunctionDecl *callee = call.callee;
  const auto *method = dyn_cast<CXXMethodDecl>(callee);
  if (method && method->isLambdaStaticInvoker()) {
    if (method->getParent()->isGenericLambda())
      return unseen(call, "it calls a generic lambda through a pointer");
    return invoke({method->getParent()->getLambdaCallOperator(),
                   Argument{heap(), context_.getRecordType(method->getParent())}, call.arguments,
                   call.source});
  }
  if (method && method->isTrivial()) {
    if (call.arguments.size() == 1)
      copy(call.object->value, call.arguments[0].value, call.object->type, call.source);
    return call.object->value;
  }
  if (const Proxy *proxy = program_.proxies.find(callee)) return callProxy(call, *proxy);
  if (mode_ == Replicated && program_.isAware(callee)) return unseen(call, "it has directives of its own");

  Value result;
  if (!isSystem(callee)) {
    if (!callee->hasBody() || callee->hasAttr<WeakAttr>()) {
      result = unseen(call, "the body of '" + callee->getNameAsString() + "' is in another file");
    } else {
      const Expr *outer = std::exchange(systemCall_, nullptr);
      const bool wasComplex = tooComplex_;
      result = inlineCall(call);
      std::tie(systemCall_, tooComplex_) = std::pair(outer, wasComplex);
    }
  } else {
    const StringRef name = callee->getIdentifier() ? callee->getName() : "";
    const bool fromC =
        !method && (callee->isExternC() || callee->getBuiltinID() || !context_.getLangOpts().CPlusPlus);
    const LibraryFunction *known = fromC ? findLibraryFunction(name) : nullptr;
    std::optional<Value> value;
    if (known)
      value = callLibrary(call, *known);
    else if (name.starts_with("__throw_")) {
      effects_.external = true;
      effects_.mayThrow = blame(call.source);
      value = 0;
    } else if (fromC && callTransform(call))
      value = 0;
    if (!value && !fromC) value = callStream(call);
    if (!value && !fromC) value = callContainer(call);
    if (!value && !fromC) value = callAlgorithm(call);
    if (!value) value = trySystemInline(call);
    result = value ? *value : summarise(call);
  }
  if (callee->isNoReturn() && state_.running()) state_.flow = State::Ended;
  return result;
}

std::optional<Value> Interpreter::trySystemInline(const Call &call) {
  // Accessors and iterators are followed exactly; a function that loops, allocates or calls out is
  // summarised.
  if (!call.callee->hasBody()) return std::nullopt;
  if (systemCall_ && tooComplex_) return resultOf(call, heap());
  const Snapshot before = snapshot();
  const Effects flags{{}, {}, nullptr, effects_.external, effects_.throws, effects_.mayThrow};
  const std::set<Sym> holders = holdsPointers_;
  const Expr *outer = std::exchange(systemCall_, blame(call.source));
  const Value result = inlineCall(call);
  systemCall_ = outer;
  if (outer || !std::exchange(tooComplex_, false)) return result;
  restore(before);
  holdsPointers_ = holders;
  std::tie(effects_.external, effects_.throws, effects_.mayThrow) =
      std::tuple(flags.external, flags.throws, flags.mayThrow);
  return std::nullopt;
}

Value Interpreter::inlineCall(Call call) {
  const FunctionDecl *function = call.callee->getDefinition();
  if (frames_.size() > deepestCalls || !isa_and_nonnull<CompoundStmt>(function->getBody()) ||
      call.arguments.size() < function->getNumParams()) {
    obstacle(Obstacle::Opaque, call.source,
             "hpdlc does not follow the call of '" + function->getNameAsString() + "'");
    return resultOf(call, Sym::unknownPointer());
  }
  Frame callee;
  callee.function = function;
  callee.id = static_cast<std::int64_t>(llvm::hash_combine(frame().id, call.source, function));
  callee.self = call.object ? call.object->value : Value();
  callee.arguments.push_back(callee.self);
  for (const Argument &argument : call.arguments) callee.arguments.push_back(argument.value);

  // A recursive call stands for all deeper ones, with any numbers and anywhere in the same arrays.
  const auto active = std::find_if(frames_.rbegin(), std::prev(frames_.rend()),
                                   [&](const Frame &one) { return one.function == function; });
  const bool recursive = active != std::prev(frames_.rend());
  if (recursive) {
    tooComplex_ |= systemCall_ != nullptr;
    bool covered = active->widened;
    for (std::size_t k = 0; k < callee.arguments.size(); k++) {
      Value &value = callee.arguments[k];
      const Sym base = value.sym.base(),
                earlier = k < active->arguments.size() ? active->arguments[k].sym.base() : base;
      const bool followable = base == earlier || (base.kind() == Sym::Local && earlier.kind() == Sym::Local);
      if (base.kind() == Sym::Local) forget({base}, Sym::unknown());
      if (value.sym.name() == "real") continue;
      if (base == 0 && earlier == 0)
        value = Sym::unknown(value.sym);
      else if (!followable)
        value = Sym::unknownPointer();
      else if (k >= active->arguments.size() || value.sym != active->arguments[k].sym)
        value = value + Sym::unknown();
      covered &= earlier.kind() == Sym::Unknown ||
                 (followable &&
                  (base == 0 || base.kind() == Sym::Local || active->arguments[k].sym.has(Sym::Uncertain) ||
                   value.sym == active->arguments[k].sym));
    }
    // The deeper calls write what this one does, so what it has loaded may have changed.
    for (const Access &access : effects_.accesses) {
      const VarDecl *variable =
          access.base.kind() == Sym::Variable ? roots_.at(access.base).variable : nullptr;
      const bool reachable = !variable || !variable->hasLocalStorage() ||
                             variable->getType()->isReferenceType() || program_.escapes(variable);
      if (access.steers() && reachable) state_.clobber(access.base, access.field);
    }
    if (covered) return resultOf(call, Sym::unknownPointer());
    callee.widened = true;
    callee.self = callee.arguments[0];
  }

  const QualType type = function->getReturnType();
  callee.result = type->isVoidType() ? Value() : temporary(call.source, type);
  const std::size_t accesses = effects_.accesses.size();
  const std::vector<Sym> path = state_.path;
  const auto outerInitialising = std::exchange(initialising_, std::nullopt);
  const auto outerSizes = arraySizes_;
  frames_.push_back(std::move(callee));
  callees_.insert(function);
  for (const auto &[position, parameter] : llvm::enumerate(function->parameters())) {
    const Value &value = frame().arguments[position + 1];
    frame().own.insert(parameter);
    const Value slot = temporary(parameter, parameter->getType());
    if (parameter->getType()->isRecordType())
      copy(slot, value, parameter->getType(), call.source);
    else
      poke(slot, parameter->getType(), value);
  }
  for (const ParmVarDecl *parameter : function->parameters()) learnSizes(parameter->getType());
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function)) runConstructor(constructor);
  run(function->getBody());
  state_.join(frame().returns);
  const Value result = frame().result;
  const std::int64_t id = frame().id;
  frames_.pop_back();
  initialising_ = outerInitialising;
  for (const auto &[size, bytes] : outerSizes) arraySizes_[size] = bytes;
  if (state_.running())
    state_.path = path;
  else
    state_.flow = State::Ended;
  std::erase_if(state_.entries, [&](const auto &entry) {
    return entry.first.base.kind() == Sym::Local && entry.first.base.tag() == id;
  });
  if (recursive) markPartial(accesses);
  return type->isVoidType() || isAggregate(type) ? result : peek(result, type);
}

void Interpreter::runConstructor(const CXXConstructorDecl *constructor) {
  for (const CXXCtorInitializer *initializer : constructor->inits()) {
    Value part = frame().self;
    QualType type = context_.getRecordType(constructor->getParent());
    if (const FieldDecl *field = initializer->getAnyMember()) {
      const ValueDecl *named = initializer->getIndirectMember();
      part = part + static_cast<std::int64_t>(context_.getFieldOffset(named ? named : field) / 8);
      part.field = named ? nullptr : field;
      type = field->getType();
    } else if (initializer->isBaseInitializer()) {
      type = QualType(initializer->getBaseClass(), 0);
      const ASTRecordLayout &layout = context_.getASTRecordLayout(constructor->getParent());
      part = part + (initializer->isBaseVirtual()
                         ? Sym::unknown()
                         : layout.getBaseClassOffset(type->getAsCXXRecordDecl()).getQuantity());
    }
    initialise(part, type, initializer->getInit());
  }
}

void Interpreter::destroy(const Value &object, QualType type, const Expr *source) {
  const CXXRecordDecl *record = context_.getBaseElementType(type)->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition() || record->hasTrivialDestructor() || !state_.running()) return;
  // It runs later than this, so it must leave no trace in the values that are being followed.
  const State before = state_;
  const std::size_t accesses = effects_.accesses.size();
  const Value address = type->isArrayType() ? object + Sym::unknown() : object;
  if (!isSystem(record)) {
    const CXXDestructorDecl *destructor = record->getDestructor();
    if (destructor && destructor->isUserProvided())
      invoke({destructor, Argument{address, context_.getRecordType(record)}, {}, source});
    for (const FieldDecl *field : record->fields())
      if (!field->getType()->isReferenceType()) destroy(member(address, field), field->getType(), source);
    for (const CXXBaseSpecifier &base : record->bases())
      destroy(record->getNumBases() == 1 && !record->isDynamicClass() ? address : address + Sym::unknown(),
              base.getType(), source);
  } else if (derivesFromStandard(type, "basic_ios")) {
    effects_.external |= !standardName(type).contains("string");
  } else if (standardName(type) == "thread" || standardName(type) == "jthread" ||
             standardName(type) == "future") {
    obstacle(Obstacle::Opaque, source, "it waits for a thread");
  } else {
    // A container destroys what it holds.
    const auto held = firstElement({address, type}, source);
    for (unsigned k = 0; k < 2; k++)
      if (const QualType element = templateArgument(type, k);
          !element.isNull() && standardName(type).ends_with("_ptr") &&
          (k == 0 ? isPolymorphicBase(element)
                  : !element->isRecordType() || !isSystem(element->getAsRecordDecl())))
        obstacle(Obstacle::Unseen, source, "a smart pointer calls a virtual destructor or a deleter");
      else if (!element.isNull() && element->isRecordType() && loopDepth_ < 16) {
        loopDepth_++;
        const bool local = address.sym.base().kind() == Sym::Local;
        destroy(held ? held->address + Sym::unknown() : Value(local ? heap() : Sym::unknownPointer()),
                element, source);
        loopDepth_--;
      }
  }
  markPartial(accesses);
  state_ = before;
  if (mode_ == Replicated && frames_.size() == 1 && effects_.accesses.size() != accesses)
    obstacle(Obstacle::Opaque, source, "a destructor looks at data, perhaps after a loop has spread it");
  for (const Access &access : llvm::drop_begin(effects_.accesses, accesses))
    if (access.steers()) state_.clobber(access.base, access.field);
}

Value Interpreter::unseen(const Call &call, const std::string &why) {
  obstacle(Obstacle::Unseen, call.source, why);
  effects_.external |= state_.running();
  // It may change any of the iteration's own memory that it can reach.
  std::vector<Sym> reached;
  if (call.object) reached.push_back(call.object->value.sym);
  for (const Argument &argument : call.arguments) reached.push_back(argument.value.sym);
  std::set<Sym> seen;
  while (!reached.empty()) {
    const Sym address = reached.back();
    reached.pop_back();
    address.forEachAtom([&](Sym base) {
      if (base.kind() != Sym::Local || !seen.insert(base).second) return;
      for (const auto &[cell, entry] : state_.entries)
        if (cell.base == base) reached.push_back(entry.value.sym);
      state_.clobber(base, nullptr);
      if (base != heap()) holdsPointers_.insert(base);
    });
  }
  return resultOf(call, Sym::unknownPointer());
}

/// A value of the call's type, in which any pointer is `pointer`.
Value Interpreter::resultOf(const Call &call, Sym pointer) {
  if (isa_and_nonnull<CXXConstructorDecl, CXXDestructorDecl>(call.callee) || !call.source) return 0;
  const QualType type = call.callee ? call.callee->getReturnType() : call.source->getType();
  if (type->isVoidType()) return 0;
  if (type->isReferenceType() || type->isPointerType() || (!call.callee && call.source->isGLValue()))
    return pointer;
  Sym from = 0;
  for (const Argument &argument : call.arguments) {
    const bool scalarReference =
        argument.type->isReferenceType() && argument.type->getPointeeType()->isArithmeticType();
    const Sym value =
        scalarReference ? peek(argument.value, argument.type->getPointeeType()).sym : argument.value.sym;
    if (value.has(Sym::Distinct) || argument.value.sym.has(Sym::Distinct))
      from = value.has(Sym::Distinct) ? value : argument.value.sym;
  }
  if (!isAggregate(type)) return anyValue(type, from);
  const Value object = temporary(call.source, type);
  const StringRef name = standardName(type);
  const bool owns = name == "vector" || name == "basic_string" || name == "valarray";
  if (!owns &&
      !forEachScalar(type, context_, 16,
                     [&](QualType scalar, std::int64_t offset, const FieldDecl *) {
                       poke(object + offset, scalar,
                            scalarName(scalar, context_) == "pointer" ? Value(pointer)
                                                                      : anyValue(scalar, from));
                     }) &&
      !isPlain(type) && pointer.base() != heap())
    holdsPointers_.insert(object.sym);
  return object;
}

} // namespace hpdl
