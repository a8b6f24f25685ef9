#include "sites/FarmedLoops.h"

#include "basic/Types.h"
#include "program/Linkage.h"
#include "sites/Couplings.h"

using namespace clang;

namespace hpdlc {
namespace {

constexpr const char *onFarm = "on a farm";

template <class Test> const Stmt *firstIn(const Stmt *code, const Test &test) {
  if (!code || test(*code)) return code;
  for (const Stmt *child : code->children())
    if (const Stmt *found = firstIn(child, test)) return found;
  return nullptr;
}

const FunctionDecl *calleeOf(const Stmt &code) {
  const auto *call = dyn_cast<CallExpr>(&code);
  return call ? call->getDirectCallee() : nullptr;
}

/// Who calls remote functions, by direct calls in all units.
class Callers {
public:
  static const Callers &of(Linkage &linkage) {
    Callers &callers = linkage.units.front().findings<Callers>();
    if (!std::exchange(callers.linkage_, &linkage)) callers.find();
    return callers;
  }

  bool isRemote(const FunctionDecl *function) const { return function && remote_.contains(keyOf(function)); }
  bool leadsToRemote(const FunctionDecl *function) const {
    return function && !leading_.empty() && leading_.contains(keyOf(function));
  }
  /// Whether an iteration or a remote function may call it.
  bool isCalledApart(const FunctionDecl *function) const { return apart_.contains(keyOf(function)); }
  /// Whether the code stands in a remote function's own body.
  bool isInRemote(const Stmt *code) const {
    return code && llvm::any_of(remote_, [&](const FunctionDecl *function) {
             return firstIn(function->getBody(), [&](const Stmt &part) { return &part == code; });
           });
  }

private:
  const FunctionDecl *keyOf(const FunctionDecl *function) const {
    return linkage_->definitionOf(function)->getCanonicalDecl();
  }

  void find() {
    for (const Program &unit : linkage_->units)
      for (const Proxy &proxy : unit.proxies.functions)
        if (mayGoToFarm(proxy)) remote_.insert(keyOf(proxy.function));
    if (remote_.empty()) return;
    leading_ = apart_ = remote_;
    std::vector<std::pair<const FunctionDecl *, const FunctionDecl *>> calls;
    for (const Program &unit : linkage_->units) {
      for (const auto &[call, caller] : unit.calls())
        if (const FunctionDecl *callee = call->getDirectCallee())
          calls.emplace_back(keyOf(caller), keyOf(callee));
      for (const auto &[marker, directive] : unit.pragmas.directives)
        firstIn(directive.body, [&](const Stmt &code) {
          if (const FunctionDecl *callee = calleeOf(code)) apart_.insert(keyOf(callee));
          return false;
        });
    }
    for (bool grew = true; std::exchange(grew, false);)
      for (const auto &[caller, callee] : calls) {
        if (leading_.contains(callee)) grew |= leading_.insert(caller).second;
        if (apart_.contains(caller)) grew |= apart_.insert(callee).second;
      }
  }

  Linkage *linkage_ = nullptr;
  llvm::DenseSet<const FunctionDecl *> remote_, leading_, apart_;
};

/// Whether it is a call that changes files or starts a program, which a rehearsal must not do.
bool actsOutside(const Stmt &code) {
  static constexpr StringRef names[] = {"system", "popen", "fork",  "remove", "unlink",
                                        "rename", "mkdir", "creat", "mkstemp"};
  if (const auto *made = dyn_cast<CXXConstructExpr>(&code))
    return standardName(made->getType()) == "basic_ofstream" && made->getNumArgs() > 1 &&
           isa<CXXDefaultArgExpr>(made->getArg(1));
  const FunctionDecl *callee = calleeOf(code);
  if (!callee || !isSystem(callee) || !callee->isExternC()) return false;
  const auto &call = cast<CallExpr>(code);
  if (nameOf(callee) != "fopen" || call.getNumArgs() < 2) return llvm::is_contained(names, nameOf(callee));
  const auto *mode = dyn_cast<StringLiteral>(call.getArg(1)->IgnoreParenImpCasts());
  return mode && mode->getBytes().find_first_of("w+") != StringRef::npos;
}

/// Empty if the loop cannot name it, or has no buffer there.
std::string addressOfTemporary(const Interpreter &iteration, Sym base) {
  const bool isLoaded = base.kind() == Sym::Load && base.operands()[1] == 0;
  const Sym holder = isLoaded ? base.operands()[0] : base;
  if (!iteration.names().isNamed(holder)) return "";
  const Root &root = iteration.names().rootOf(holder);
  if (!root.variable || root.argument.global || root.argument.loopValue != FootprintArgument::None) return "";
  const QualType type = root.variable->getType().getNonReferenceType();
  if (isLoaded && standardName(type) == "vector") return root.name + ".data()";
  if (isLoaded || base.kind() == Sym::Input) return type->isPointerType() ? root.name : "";
  return isAggregate(type) || iteration.program().escapes(root.variable) ? "HPDL_ADDRESS(" + root.name + ")"
                                                                         : "";
}

bool isUnset(const VarDecl &variable, const DeclStmt &statement, const Program &program) {
  const QualType type = variable.getType();
  const auto *made = dyn_cast_or_null<CXXConstructExpr>(variable.getInit());
  if (!variable.hasLocalStorage() || !variable.getIdentifier() || !isPlain(type) ||
      type.isConstant(program.context) || !program.escapes(&variable) ||
      (variable.getInit() && !(made && made->getNumArgs() == 0 && made->getConstructor()->isTrivial())))
    return false;
  // It is cleared after the whole declaration, in which a later initialiser may have filled it.
  return !firstIn(&statement, [&](const Stmt &code) {
    return isa<DeclRefExpr>(code) && cast<DeclRefExpr>(code).getDecl() == &variable;
  });
}

void findUnsetMemory(const Stmt *code, bool inDirective, Program &program) {
  if (!code || isa<LambdaExpr>(code)) return;
  UnsetMemory &unset = program.proxies.unset;
  if (const Directive *directive = program.pragmas.directiveAt(code))
    return findUnsetMemory(directive->body, true, program);
  if (const FunctionDecl *callee = calleeOf(*code); callee && isSystem(callee) && nameOf(callee) == "malloc")
    if (const auto *name = dyn_cast<DeclRefExpr>(cast<CallExpr>(code)->getCallee()->IgnoreImpCasts()))
      unset.allocations.push_back(name);
  // This costs time without a farm too, so it is only for the buffers of one iteration.
  if (const auto *array = dyn_cast<CXXNewExpr>(code); array && inDirective && array->isArray() &&
                                                      !array->hasInitializer() &&
                                                      array->getAllocatedType()->isArithmeticType())
    unset.arrays.push_back(array);
  for (const Stmt *child : code->children()) {
    if (const auto *statement = isa<CompoundStmt>(code) ? dyn_cast<DeclStmt>(child) : nullptr)
      for (const Decl *decl : statement->decls())
        if (const auto *variable = dyn_cast<VarDecl>(decl);
            variable && isUnset(*variable, *statement, program))
          unset.variables.emplace_back(statement, variable);
    findUnsetMemory(child, inDirective, program);
  }
}

/// `loop` is the innermost `for` around the code.
void warnOfPlainLoops(const Stmt *code, const Stmt *loop, const Scope &scope, const Callers &callers) {
  if (!code || isa<LambdaExpr>(code) || scope.program.pragmas.directiveAt(code)) return;
  // Only the link can tell that no other program serves it.
  if (loop && callers.isRemote(calleeOf(*code)) &&
      (scope.program.linkage.definitionOf(calleeOf(*code))->isDefined() || isSystem(calleeOf(*code)))) {
    Directive implied;
    implied.kind = Directive::Independent;
    implied.location = loop->getBeginLoc();
    scope.refuseAtTimes(implied, {Reason::FarmNoDirective, code}, onFarm);
  }
  for (const Stmt *child : code->children())
    warnOfPlainLoops(child, isa<ForStmt, CXXForRangeStmt>(code) ? code : loop, scope, callers);
}

} // namespace

void planFarm(const Scope &scope, const Interpreter &iteration, const std::vector<Role> &roles,
              DirectiveSite &site) {
  const Directive &directive = *site.directive;
  const Callers &callers = Callers::of(scope.program.linkage);
  const auto leads = [&](const Stmt &code) { return callers.leadsToRemote(calleeOf(code)); };
  if (!directive.marker ||
      !(firstIn(directive.body, leads) ||
        llvm::any_of(iteration.callees(), [&](const FunctionDecl *one) { return callers.isRemote(one); })))
    return;
  for (const Role &role : roles)
    if ((role.kind == Role::Reduce || role.kind == Role::Update) && role.access.kind == Access::Update &&
        callers.isInRemote(role.access.source))
      return scope.refuseAtTimes(
          directive, {{Reason::FarmAccumulates, scope.textOf(role.access.source)}, role.access.source},
          onFarm);
  const Stmt *first =
      firstIn(directive.body, [&](const Stmt &code) { return leads(code) || actsOutside(code); });
  if (first && !leads(*first))
    return scope.refuseAtTimes(directive, {{Reason::FarmActsFirst, scope.textOf(first)}, first}, onFarm);

  site.farmed = true;
  // Only the first thread has calls made elsewhere.
  if (!site.threads.empty())
    scope.remark(directive.location,
                 "each rank runs its part on one thread, so that a farm can take its calls");
  site.threads = site.simd = "";
  // Without a team, OpenMP does not say that the iterations are independent.
  if (directive.openMp) return;
  for (const Role &role : roles) {
    if (role.kind != Role::Private && role.kind != Role::Unneeded && !role.uniform) continue;
    const std::string address = addressOfTemporary(iteration, role.access.base);
    if (!address.empty() && !llvm::is_contained(site.farmTemporaries, address))
      site.farmTemporaries.push_back(address);
  }
}

void reviewRemoteCaller(const Scope &scope) {
  const Callers &callers = Callers::of(scope.program.linkage);
  if (!callers.leadsToRemote(scope.function) || callers.isRemote(scope.function)) return;
  // The text of a template stands for instantiations whose variables may have constructors.
  if (!scope.function->isTemplateInstantiation())
    findUnsetMemory(scope.function->getBody(), false, scope.program);
  if (!callers.isCalledApart(scope.function))
    warnOfPlainLoops(scope.function->getBody(), nullptr, scope, callers);
}

} // namespace hpdlc
