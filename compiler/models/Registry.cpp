#include "models/Registry.h"

#include "basic/Types.h"
#include "effects/Accesses.h"
#include "effects/Interpreter.h"
#include "models/CFunction.h"
#include "models/Families.h"
#include "models/Objects.h"

using namespace clang;

namespace hpdlc {

namespace {

/// libstdc++ throws through functions of its own.
std::optional<Value> callThrower(Machine &m, const Call &call) {
  if (!nameOf(call.callee).starts_with("__throw_")) return std::nullopt;
  m.log.addLibraryThrow(m.blame(call.source));
  return Value();
}

/// A function that is declared `const` looks at nothing but its arguments' values. A `pure` one may read
/// anything.
std::optional<Value> callAttributed(Machine &m, const Call &call) {
  const FunctionDecl *callee = call.callee;
  const unsigned builtin = callee->getBuiltinID();
  const bool isConst = callee->hasAttr<ConstAttr>() ||
                       (builtin && m.context.BuiltinInfo.isConstWithoutErrnoAndExceptions(builtin));
  if (!isConst && !callee->hasAttr<PureAttr>()) return std::nullopt;
  const auto isNumber = [](const Argument &one) { return isPlain(one.type); };
  if (!isConst || call.object || !llvm::all_of(call.arguments, isNumber)) {
    // As an unseen call, it reads only what the clauses say.
    if (m.options.staysInFile) return std::nullopt;
    readAnything(m, call.source);
  }
  return resultOf(m, call, Sym::unknownPointer());
}

/// OpenMP's locks, and its routines for the threads of a team, as the driver renames them for a team of one.
std::optional<Value> callOpenMp(Machine &m, const Call &call) {
  StringRef name = nameOf(call.callee);
  const bool isAlone = name.consume_front("hpdl_");
  if (name == "omp_get_thread_num") m.log.addThreadQuery();
  if (llvm::is_contained({"omp_set_lock", "omp_unset_lock", "omp_set_nest_lock", "omp_unset_nest_lock"},
                         name)) {
    // One thread never waits, and leaves the lock as it found it.
    touchBytes(m, Access::Read, call.arguments.at(0).value, sizeof(int), false, call.source);
    m.hasLocked = true;
    return Value();
  }
  const bool isConstant =
      name.ends_with("_threads") || name == "omp_get_thread_num" || name == "omp_in_parallel";
  if (!isAlone || !(isConstant || name == "omp_get_num_procs")) return std::nullopt;
  return isConstant ? Sym(name.ends_with("_threads")) : Sym::unknown();
}

/// The global `operator new` and `operator delete`, unless the program has replaced them.
std::optional<Value> callAllocator(Machine &m, const Call &call) {
  if (!call.callee->isReplaceableGlobalAllocationFunction()) return std::nullopt;
  if (call.callee->getReturnType()->isPointerType()) {
    m.log.addRareThrow();
    return Value(heap());
  }
  if (call.arguments[0].value.sym != 0 && !isOwn(call.arguments[0].value))
    m.obstacle(Obstacle::Unshareable, call.source, Reason::FreesOuterMemory);
  return Value();
}

/// Whether a proxied function may look at the program's data other than through its arguments. Rank 0 runs
/// it, and would need that data current.
bool readsGlobals(Machine &m, const Proxy &proxy) {
  const FunctionDecl *definition = proxy.function->getDefinition();
  if (!definition) return !isSystem(proxy.function);
  Interpreter body(m.program, m.models, definition, {});
  if (llvm::any_of(m.program.proxies.functions,
                   [&](const Proxy &other) { return other.function->getDefinition() == m.function(); }))
    return true;
  body.run(definition->getBody());
  const auto isGlobalArray = [&](const Access &access) {
    bool global = false;
    access.base.forEachAtom([&](Sym atom) {
      const VarDecl *variable = body.names().variableAt(atom);
      global |= variable && variable->hasGlobalStorage() &&
                (atom != access.base ||
                 (isAggregate(variable->getType()) && !variable->getType().isConstant(m.context)));
    });
    return global;
  };
  return body.effects().readsAnything || llvm::any_of(body.effects().accesses, isGlobalArray) ||
         llvm::any_of(body.effects().obstacles, [](const Obstacle &one) {
           return one.kind == Obstacle::Opaque ||
                  (one.kind == Obstacle::Unseen && one.cause.reason != Reason::NoModel);
         });
}

/// Whether it is a pointer or a smart pointer to a class for which the program has written a destructor.
bool leadsToDestructor(QualType type) {
  const QualType target =
      standardName(type).ends_with("_ptr") ? templateArgument(type, 0) : type->getPointeeType();
  const CXXRecordDecl *record = target.isNull() ? nullptr : target->getAsCXXRecordDecl();
  return record && record->hasDefinition() && record->hasUserDeclaredDestructor() &&
         !record->hasTrivialDestructor() && !isSystem(record);
}

/// Whether a shared_ptr lets go of such an object, or takes one that its own type does not show.
bool hidesDestructor(const Call &call) {
  if (!call.object || !standardName(call.object->type).ends_with("shared_ptr")) return false;
  if (leadsToDestructor(call.object->type))
    return call.callee->getOverloadedOperator() == OO_Equal || nameOf(call.callee) == "reset";
  return !call.arguments.empty() && leadsToDestructor(call.arguments[0].type.getNonReferenceType());
}

/// Whether a shared_ptr is given a deleter of the program's, which runs at a time that no type shows.
bool keepsDeleter(const Call &call) {
  if (!call.object || call.arguments.size() < 2 || !standardName(call.object->type).ends_with("shared_ptr"))
    return false;
  const Argument &deleter = call.arguments[1];
  const Sym function = deleter.value.sym;
  if (function.kind() == Sym::Function) return !isSystem(static_cast<const FunctionDecl *>(function.key()));
  const RecordDecl *record = deleter.type.getNonReferenceType()->getAsRecordDecl();
  return record ? !isSystem(record) : deleter.type->isFunctionPointerType();
}

class Registry : public Models {
  bool allocates(const FunctionDecl &function) const override {
    const CFunction *known = findCFunction(function);
    return known && known->result.kind == Result::New;
  }

  bool frees(const FunctionDecl &function) const override {
    const CFunction *known = findCFunction(function);
    return known && known->uses[0].kind == Use::Frees;
  }

  bool knows(const FunctionDecl &function) const override {
    return function.hasBody()
               ? isEigen(&function)
               : findCFunction(function) || isTransform(function) || isLinearAlgebra(function) ||
                     isGsl(function) || nameOf(&function).starts_with("hpdl_omp_");
  }

  Value callLibrary(Machine &m, const Call &call) const override {
    using Family = std::optional<Value> (*)(Machine &, const Call &);
    static constexpr Family ofC[] = {callOpenMp, callC,         callTransform, callLinearAlgebra,
                                     callGsl,    trySimpleBody, tryWholeBody,  callAttributed};
    static constexpr Family ofCxx[] = {callEigen,     callThrower,   callAllocator, callStream,
                                       callContainer, callAlgorithm, trySimpleBody, callSelfContained,
                                       tryWholeBody,  callAttributed};
    if (keepsDeleter(call) || hidesDestructor(call)) return unseen(m, call, Reason::Deleter);
    for (const Family family : isCFunction(*call.callee) ? ArrayRef(ofC) : ArrayRef(ofCxx))
      if (const std::optional<Value> result = family(m, call)) return *result;
    m.tooComplex |= m.simpleOnly;
    return unseen(m, call, {Reason::NoModel, call.callee->getQualifiedNameAsString()});
  }

  Value callProxy(Machine &m, const Call &call, const Proxy &proxy) const override {
    if (!proxy.directive->remote) m.log.addProxiedCall();
    const EffectLog::Mark mark = m.log.mark();
    for (std::size_t k = 0; k < std::min(call.arguments.size(), proxy.parameters.size()); k++)
      if (proxy.parameters[k] == Proxy::String) readString(m, call, k);
    inlineCall(m, {proxy.marker, std::nullopt, call.arguments, call.source});
    for (Access &access : m.log.accessesSince(mark)) {
      access.source = m.blame(call.source);
      // Unlike a loop's own clause, this one does not say that iterations write different places.
      access.declared = false;
    }
    if (!proxy.directive->remote && readsGlobals(m, proxy)) readAnything(m, call.source);
    return resultOf(m, call, heap());
  }

  bool destroy(Machine &m, const Area &object, const Expr *source) const override {
    return destroyObject(m, object, source);
  }
};

} // namespace

const Models &libraryModels() {
  static const Registry registry;
  return registry;
}

} // namespace hpdlc
