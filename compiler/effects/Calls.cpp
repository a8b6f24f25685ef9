#include "effects/Calls.h"

#include "basic/AnyClang.h"
#include "basic/Types.h"
#include "effects/Accesses.h"
#include "effects/Expressions.h"
#include "effects/InnerLoops.h"
#include "effects/Lifetimes.h"
#include "effects/Models.h"
#include "effects/Recursion.h"
#include "effects/Statements.h"
#include "effects/Variables.h"
#include "program/Linkage.h"
#include "program/Routes.h"

#include <clang/AST/RecordLayout.h>
#include <clang/Basic/Builtins.h>

using namespace clang;

namespace hpdlc {

constexpr std::size_t deepestCalls = 48;

static std::vector<Argument> evaluateArguments(Machine &m, const FunctionDecl *callee,
                                               ArrayRef<const Expr *> list) {
  std::vector<Argument> arguments;
  for (const Expr *argument : list) {
    const std::size_t position = arguments.size();
    const QualType type =
        callee && position < callee->getNumParams() ? callee->getParamDecl(position)->getType() : QualType();
    const bool byReference = argument->isGLValue() && !type.isNull() && type->isReferenceType();
    arguments.push_back({byReference ? evaluate(m, argument) : valueOf(m, argument),
                         byReference ? type : argument->getType(), argument});
  }
  return arguments;
}

/// What `remote`, or else `proxy`, says of the function. Null if it has no such directive.
static const Proxy *proxyOf(Machine &m, const FunctionDecl *callee, bool remote) {
  const Proxy *proxy = m.program.linkage.unitOf(callee).proxies.find(callee);
  return proxy && proxy->directive->remote == remote ? proxy : nullptr;
}

/// It is an ordinary call, but its clauses also say what libraries without a model do to the caller's data.
static Value callRemote(Machine &m, const Call &call, const Proxy &remote) {
  const EffectLog::Mark mark = m.log.mark();
  const Value result = invoke(m, call);
  const std::vector<Obstacle> libraries = m.log.takeObstaclesSince(mark, Reason::NoModel);
  if (!libraries.empty()) readAnything(m, call.source);
  if (llvm::any_of(libraries, [](const Obstacle &one) { return !one.exposed.empty(); }))
    m.models.callProxy(m, call, remote);
  return result;
}

/// The function whose body the call runs, as far as the analysis may look.
static const FunctionDecl *resolve(Machine &m, const FunctionDecl *callee) {
  return m.options.staysInFile || proxyOf(m, callee, false) ? callee : m.program.linkage.definitionOf(callee);
}

/// The link may replace a weak function by one that has no directives.
static bool declaresItsAccesses(const Machine &m, const FunctionDecl *callee) {
  return m.program.isAware(callee) && !callee->isWeak();
}

/// `mark` is from before its arguments.
static Value callTarget(Machine &m, const Call &call, const EffectLog::Mark &mark) {
  const bool isServed = isServedElsewhere(call.callee, m.program.linkage);
  if (const Proxy *remote = m.options.findsUpdates && !isServed ? proxyOf(m, call.callee, true) : nullptr)
    return callRemote(m, call, *remote);
  if (m.options.entersDirectiveFunctions || m.frames.size() > 1 ||
      !(isServed || declaresItsAccesses(m, resolve(m, call.callee))))
    return invoke(m, call);
  for (Access &access : m.log.accessesSince(mark)) access.beforeCall = true;
  // In a loop it is called again, after its own arguments.
  m.log.addDirectiveCalls(m.loopDepth ? 2 : 1);
  return resultOf(m, call, Sym::unknownPointer());
}

/// Runs each of them as an arm of a branch.
static Value callAnyOf(Machine &m, Call call, ArrayRef<const FunctionDecl *> targets,
                       const EffectLog::Mark &mark) {
  m.log.addUseOfLink();
  const State before = m.state;
  State after = State::unreachable();
  std::optional<Value> result;
  for (const FunctionDecl *target : targets) {
    m.state = before;
    if (targets.size() > 1) m.state.assume(truth(Sym::unknown()));
    call.callee = target;
    const Value value = callTarget(m, call, mark);
    if (m.state.running()) result = result ? select(Sym::unknown(), *result, value) : value;
    after.join(m.state);
  }
  m.state = std::move(after);
  if (m.state.running()) m.state.path = before.path;
  return result.value_or(0);
}

static Value unseenBeforeLink(Machine &m, const Call &call, const Cause &why) {
  m.log.addNeedForLink();
  return unseen(m, call, why);
}

/// Whether an object of the class has the same address as its part of that base class, which is polymorphic.
static bool startsWith(const CXXRecordDecl *record, const CXXRecordDecl *base) {
  for (; record && record != base;) {
    const ASTRecordLayout &layout = record->getASTContext().getASTRecordLayout(record);
    record = layout.isPrimaryBaseVirtual() ? nullptr : layout.getPrimaryBase();
  }
  return record != nullptr;
}

Value evaluateCall(Machine &m, const CallExpr *expression) {
  Call call{expression->getDirectCallee(), std::nullopt, {}, expression};
  ArrayRef<const Expr *> list(expression->getArgs(), expression->getNumArgs());
  const EffectLog::Mark mark = m.log.mark();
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
    if (isa<CXXPseudoDestructorExpr>(expression->getCallee()->IgnoreParens()))
      return evaluate(m, expression->getCallee());
    const Sym target = valueOf(m, expression->getCallee()).sym;
    if (target.kind() == Sym::Function) call.callee = static_cast<const FunctionDecl *>(target.key());
    if (isa_and_nonnull<CXXMethodDecl>(call.callee) && !call.callee->isStatic()) call.callee = nullptr;
  }
  switch (call.callee ? call.callee->getBuiltinID() : 0) {
  case Builtin::BI__builtin_is_constant_evaluated: return 0;
  // A library does the same either way.
  case Builtin::BI__builtin_constant_p: return m.systemCall ? Sym(0) : truth(Sym::unknown());
  // These do not evaluate their arguments.
  case Builtin::BI__builtin_object_size:
  case Builtin::BI__builtin_dynamic_object_size:
  case Builtin::BI__builtin_classify_type: return Sym::unknown();
  case Builtin::BImove:
  case Builtin::BIforward:
  case Builtin::BIas_const:
  case Builtin::BImove_if_noexcept:
  case Builtin::BIaddressof:
  case Builtin::BI__addressof:
  case Builtin::BI__builtin_addressof: return evaluate(m, list[0]);
  default: break;
  }
  if (object) {
    const bool pointer = object->getType()->isPointerType();
    call.object = {pointer ? valueOf(m, object) : evaluate(m, object),
                   pointer ? object->getType()->getPointeeType() : object->getType(), object};
  }
  IndirectCalls::Targets targets;
  if (!call.callee && !m.options.staysInFile)
    targets = m.program.linkage.indirectCalls.throughPointer(expression->getCallee()->getType());
  call.arguments = evaluateArguments(m, targets ? targets->front() : call.callee, list);
  if (call.object && method->getOverloadedOperator() == OO_Equal)
    for (Access &access : m.log.accessesSince(mark))
      access.folds |= access.base == call.object->value.sym.base();
  // Whichever of the C++ library's own classes overrides `what`, it only returns a message.
  const bool isMessage = method && nameOf(method) == "what" && method->getParent()->isInStdNamespace() &&
                         !m.program.overridesWhat();
  if (dispatches && !isMessage) {
    const CXXMethodDecl *exact = method->getDevirtualizedMethod(object, false);
    if (exact && startsWith(exact->getParent(), method->getParent())) {
      call.callee = exact;
    } else {
      if (!m.options.staysInFile) targets = m.program.linkage.indirectCalls.overridersOf(*method);
      if (!targets) return unseenBeforeLink(m, call, {Reason::VirtualCall, method->getNameAsString()});
    }
  }
  if (targets) return callAnyOf(m, call, *targets, mark);
  return call.callee ? callTarget(m, call, mark) : unseenBeforeLink(m, call, Reason::CallThroughPointer);
}

void construct(Machine &m, const Value &address, const CXXConstructExpr *construction) {
  const CXXConstructorDecl *constructor = construction->getConstructor();
  const QualType type = construction->getType(), element = m.context.getBaseElementType(type);
  ArrayRef<const Expr *> list(construction->getArgs(), construction->getNumArgs());
  if (construction->isElidable() && m.context.getLangOpts().ElideConstructors)
    if (const auto *made = dyn_cast<MaterializeTemporaryExpr>(list[0]->IgnoreParenNoopCasts(m.context)))
      return initialise(m, address, type, made->getSubExpr());
  if (constructor->isTrivial() && list.empty()) {
    if (construction->requiresZeroInitialization())
      touch(m, Access::Write, {address, type}, construction, false);
    return;
  }
  const Operand operand(m, construction);
  const Value object =
      type->isArrayType()
          ? address + m.range(0, Sym::apply(Fn::Div, {sizeOf(m, type), sizeOf(m, element)}) - 1) *
                          sizeOf(m, element)
          : address;
  const auto make = [&] {
    invoke(m,
           {constructor, Argument{object, element}, evaluateArguments(m, constructor, list), construction});
  };
  type->isArrayType() ? forAllElements(m, address, make) : make();
}

/// ISO C leaves such names as `gamma`, `y1` and `random` to the program, though glibc's headers declare them.
static bool mayBeTheProgramsOwn(const FunctionDecl *library) {
  const FunctionDecl *latest = library->getMostRecentDecl();
  return !library->hasBody() && !library->getBuiltinID() && library->isExternC() &&
         !isInSystemHeader(latest) && isInSystemHeader(library->getFirstDecl());
}

Value invoke(Machine &m, const Call &call) {
  if (!m.state.running()) return resultOf(m, call, 0);
  const FunctionDecl *callee = resolve(m, call.callee);
  if (callee != call.callee) {
    m.log.addUseOfLink();
    return invoke(m, {callee, call.object, call.arguments, call.source});
  }
  const auto *method = dyn_cast<CXXMethodDecl>(callee);
  if (method && method->isLambdaStaticInvoker()) {
    if (method->getParent()->isGenericLambda()) return unseen(m, call, Reason::GenericLambdaPointer);
    return invoke(m, {method->getParent()->getLambdaCallOperator(),
                      Argument{heap(), declaredType(method->getParent())}, call.arguments, call.source});
  }
  if (method && method->isTrivial()) {
    if (call.arguments.size() == 1)
      copy(m, call.object->value, call.arguments[0].value, call.object->type, call.source);
    return call.object->value;
  }
  if (const Proxy *proxy = proxyOf(m, callee, false)) return m.models.callProxy(m, call, *proxy);
  if (isServedElsewhere(callee, m.program.linkage)) {
    const Cause why(Reason::ServedCall, callee->getNameAsString());
    m.obstacle(Obstacle::Opaque, call.source, why);
    return unseen(m, call, why);
  }
  if (!m.options.entersDirectiveFunctions && m.program.isAware(callee))
    return unseen(m, call, Reason::HasDirectives);

  Value result;
  if (isSystem(callee) ? !mayBeTheProgramsOwn(callee) : m.models.knows(*callee)) {
    result = m.models.callLibrary(m, call);
  } else if (callee->isMultiVersion() && !callee->isTargetClonesMultiVersion()) {
    result = unseen(m, call, {Reason::UnfollowedCall, callee->getNameAsString()});
  } else if (!callee->hasBody() || callee->hasAttr<WeakAttr>()) {
    result = unseenBeforeLink(m, call, {Reason::BodyElsewhere, callee->getNameAsString()});
  } else {
    const InUserCode inUserCode(m);
    result = inlineCall(m, call);
  }
  if (callee->isNoReturn() && m.state.running()) m.state.flow = State::Ended;
  return result;
}

std::optional<Value> trySimpleBody(Machine &m, const Call &call) {
  if (!call.callee->hasBody()) return std::nullopt;
  if (m.tooComplex) return resultOf(m, call, heap());
  const llvm::SaveAndRestore blame(m.systemCall, m.blame(call.source));
  if (m.simpleOnly) return inlineCall(m, call);
  const Machine::Snapshot before = m.snapshot();
  const llvm::SaveAndRestore simple(m.simpleOnly, true);
  const Value result = inlineCall(m, call);
  if (!std::exchange(m.tooComplex, false)) return result;
  m.restore(before);
  return std::nullopt;
}

std::optional<Value> tryWholeBody(Machine &m, const Call &call) {
  constexpr int mostLibraryCalls = 400;
  if (!call.callee->hasBody()) return std::nullopt;
  if (m.systemCall) {
    m.tooComplex |= --m.libraryCalls < 0;
    return m.tooComplex ? resultOf(m, call, heap()) : inlineCall(m, call);
  }
  const Machine::Snapshot before = m.snapshot();
  const llvm::SaveAndRestore blame(m.systemCall, call.source);
  const llvm::SaveAndRestore budget(m.libraryCalls, mostLibraryCalls);
  const Value result = inlineCall(m, call);
  const auto isOurs = [&](const Obstacle &one) {
    return one.source == call.source && (one.kind == Obstacle::Opaque || one.kind == Obstacle::Unseen);
  };
  if (!std::exchange(m.tooComplex, false) && llvm::none_of(m.log.obstaclesSince(before.log), isOurs))
    return result;
  m.restore(before);
  return std::nullopt;
}

static void runConstructor(Machine &m, const CXXConstructorDecl *constructor, const Expr *source) {
  // It sets the pointer to the table of virtual functions.
  if (constructor->getParent()->isDynamicClass())
    record(m, accessTo(m, Access::Write, m.context.VoidPtrTy), m.frame().self, source);
  for (const CXXCtorInitializer *initializer : constructor->inits()) {
    Value part = m.frame().self;
    QualType type = declaredType(constructor->getParent());
    if (const FieldDecl *field = initializer->getAnyMember()) {
      const ValueDecl *named = initializer->getIndirectMember();
      part = part + static_cast<std::int64_t>(m.context.getFieldOffset(named ? named : field) / 8);
      part.field = named ? nullptr : field;
      type = field->getType();
    } else if (initializer->isBaseInitializer()) {
      type = QualType(initializer->getBaseClass(), 0);
      const ASTRecordLayout &layout = m.context.getASTRecordLayout(constructor->getParent());
      part = part + (initializer->isBaseVirtual()
                         ? Sym::unknown()
                         : layout.getBaseClassOffset(type->getAsCXXRecordDecl()).getQuantity());
    }
    const State skipped = m.state;
    const EffectLog::Mark mark = m.log.mark();
    initialise(m, part, type, initializer->getInit());
    // It is destroyed if the rest of the constructor throws.
    if (m.collected && type.isDestructedType())
      m.collected->push_back({{part, type}, source, Lifetime::EndOfScope, 0});
    // Only the constructor of the whole object makes it.
    if (initializer->isBaseInitializer() && initializer->isBaseVirtual()) joinSkipped(m, skipped, mark);
  }
}

Value inlineCall(Machine &m, Call call) {
  const FunctionDecl *function = call.callee->getDefinition();
  if (m.frames.size() > deepestCalls || !isa_and_nonnull<CompoundStmt>(function->getBody()) ||
      call.arguments.size() < function->getNumParams()) {
    m.obstacle(Obstacle::Opaque, call.source, {Reason::UnfollowedCall, function->getNameAsString()});
    return resultOf(m, call, Sym::unknownPointer());
  }
  Frame callee;
  callee.function = function;
  callee.id = static_cast<std::int64_t>(llvm::hash_combine(m.frame().id, call.source, function));
  callee.self = call.object ? call.object->value : Value();
  callee.arguments.push_back(callee.self);
  for (const Argument &argument : call.arguments) callee.arguments.push_back(argument.value);

  const std::vector<Sym> path = callee.path = m.state.path;
  if (!widenIfRecursive(m, callee)) return resultOf(m, call, Sym::unknownPointer());
  const bool recursive = callee.widened;

  const QualType type = function->getReturnType();
  callee.result = type->isVoidType() ? Value() : temporary(m, call.source, type);
  const EffectLog::Mark mark = m.log.mark();
  const auto outerInitialising = std::exchange(m.initialising, std::nullopt);
  const auto outerSizes = m.arraySizes;
  m.frames.push_back(std::move(callee));
  m.callees.insert(function);
  for (const auto &[position, parameter] : llvm::enumerate(function->parameters())) {
    const Value &value = m.frame().arguments[position + 1];
    m.frame().own.insert(parameter);
    const Value slot = temporary(m, parameter, parameter->getType());
    const RecordDecl *record = parameter->getType()->getAsRecordDecl();
    if (record)
      (call.arguments[position].expression ? relocate : copy)(m, slot, value, parameter->getType(),
                                                              call.source);
    else if (const ScalarType scalar = scalarTypeOf(parameter->getType(), m.context);
             !function->getASTContext().getLangOpts().CPlusPlus && scalar.isInteger() && scalar.bits() < 64 &&
             scalarTypeOf(call.arguments[position].type, m.context) != scalar)
      // In C, a call need not have seen the types of the parameters.
      m.store.write(slot, parameter->getType(), Sym::wrap(scalar, value.sym));
    else
      m.store.write(slot, parameter->getType(), value);
    if (record && !isSystem(record))
      beginLifetime(m, {slot, parameter->getType()}, call.source, Lifetime::EndOfScope);
  }
  for (const ParmVarDecl *parameter : function->parameters()) learnSizes(m, parameter->getType());
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function))
    runConstructor(m, constructor, call.source);
  run(m, function->getBody());
  leaveScopes(m, 0);
  m.state.join(m.frame().returns);
  const Value result = m.frame().result;
  const std::int64_t id = m.frame().id;
  m.frames.pop_back();
  if (m.frames.size() == 1) m.log.summaries.clear();
  m.initialising = outerInitialising;
  for (const auto &[size, bytes] : outerSizes) m.arraySizes[size] = bytes;
  if (m.state.running())
    m.state.path = path;
  else
    m.state.flow = State::Ended;
  const auto hasEnded = [&](Sym base) { return base.kind() == Sym::Local && base.tag() == id; };
  std::erase_if(m.state.entries, [&](const auto &entry) { return hasEnded(entry.first.base); });
  // A handler may still run the destructors of the frame's objects.
  if (!m.collected) std::erase_if(m.store.history.pointerHolders, hasEnded);
  std::erase_if(m.store.history.exposed, hasEnded);
  if (recursive) m.log.markPartial(mark);
  return type->isVoidType() || isAggregate(type) ? result : peek(m, result, type);
}

Value resultOf(Machine &m, const Call &call, Sym pointer) {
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
        scalarReference ? peek(m, argument.value, argument.type->getPointeeType()).sym : argument.value.sym;
    if (value.has(Sym::Distinct) || argument.value.sym.has(Sym::Distinct))
      from = value.has(Sym::Distinct) ? value : argument.value.sym;
  }
  if (!isAggregate(type)) return m.store.anyValue(type, from);
  const Value object = temporary(m, call.source, type);
  const StringRef name = standardName(type);
  const bool owns = name == "vector" || name == "basic_string" || name == "valarray";
  if (!owns &&
      !forEachScalar(type, m.context, 16,
                     [&](QualType scalar, std::int64_t offset, const FieldDecl *) {
                       m.store.write(object + offset, scalar,
                                     scalarTypeOf(scalar, m.context).isPointer()
                                         ? Value(pointer)
                                         : m.store.anyValue(scalar, from));
                     }) &&
      !isPlain(type) && pointer.base() != heap())
    m.store.notePointersIn(object.sym);
  return object;
}

} // namespace hpdlc
