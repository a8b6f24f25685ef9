#include "models/ErrorHandlers.h"

#include "basic/Types.h"
#include "effects/InnerLoops.h"
#include "models/NameList.h"
#include "program/Linkage.h"

using namespace clang;

namespace hpdlc {
namespace {

struct Handlers {
  llvm::SetVector<const FunctionDecl *> functions;
  bool complete = true;
};

const DeclRefExpr *nameIn(const Expr *value) {
  value = value->IgnoreParenCasts();
  if (const auto *address = dyn_cast<UnaryOperator>(value); address && address->getOpcode() == UO_AddrOf)
    value = address->getSubExpr()->IgnoreParens();
  return dyn_cast<DeclRefExpr>(value);
}

bool isInstaller(const NamedDecl *decl) {
  return decl && decl->getIdentifier() && decl->getName() == "gsl_set_error_handler";
}

/// Whether it is a local variable that is only ever handed back to GSL, from which it came.
bool holdsEarlierHandler(const Program &unit, const ValueDecl *decl, ArrayRef<const CallExpr *> installs) {
  const auto *variable = dyn_cast<VarDecl>(decl);
  const Expr *value = variable && variable->isLocalVarDecl() ? variable->getInit() : nullptr;
  const auto *call = value ? dyn_cast<CallExpr>(value->IgnoreParenCasts()) : nullptr;
  return call && call->getDirectCallee() &&
         nameOf(call->getDirectCallee()).starts_with("gsl_set_error_handler") &&
         llvm::all_of(unit.namesOf(variable), [&](const DeclRefExpr *use) {
           return llvm::any_of(installs, [&](const CallExpr *one) { return nameIn(one->getArg(0)) == use; });
         });
}

void addInstalled(Program &unit, Handlers &handlers) {
  std::vector<const CallExpr *> installs;
  for (const auto &[call, caller] : unit.calls())
    if (isInstaller(call->getDirectCallee()) && call->getNumArgs() == 1) installs.push_back(call);
  for (const NamedDecl *decl : unit.externals())
    handlers.complete &= !isInstaller(decl) || unit.namesOf(decl).size() == installs.size();
  for (const CallExpr *install : installs) {
    const Expr *value = install->getArg(0);
    const DeclRefExpr *name = nameIn(value);
    if (const auto *function = name ? dyn_cast<FunctionDecl>(name->getDecl()) : nullptr)
      handlers.functions.insert(unit.linkage.definitionOf(function));
    else
      handlers.complete &= name ? holdsEarlierHandler(unit, name->getDecl(), installs)
                                : value->IgnoreParenCasts()->isNullPointerConstant(
                                      unit.context, Expr::NPC_ValueDependentIsNotNull) != Expr::NPCK_NotNull;
  }
}

const Handlers &handlersOf(Machine &m, NumericalLibrary library) {
  const auto [known, added] = m.program.findings<std::map<NumericalLibrary, Handlers>>().try_emplace(library);
  Handlers &handlers = known->second;
  if (!added) return handlers;
  // The link step defines it if code without source may have one.
  handlers.complete = !m.program.context.Idents.get("HPDL_UNSEEN_HANDLER").hasMacroDefinition();
  for (Program &unit : m.program.linkage.units) {
    // A function of one of these names replaces the library's. GSL is built on a BLAS.
    for (const FunctionDecl *function : unit.functions())
      if (function->isExternC() && listed("xerbla_ cblas_xerbla LAPACKE_xerbla", nameOf(function)))
        handlers.functions.insert(function);
    if (library == NumericalLibrary::Gsl) addInstalled(unit, handlers);
  }
  handlers.complete &=
      llvm::all_of(handlers.functions, [](const FunctionDecl *one) { return one->hasBody(); });
  return handlers;
}

/// Returns whether the library may go on afterwards.
bool mayCall(Machine &m, const FunctionDecl *handler, const Expr *source) {
  if (llvm::any_of(m.frames, [&](const Frame &frame) { return frame.function == handler->getDefinition(); }))
    return false;
  if (!m.program.owns(handler)) m.log.addUseOfLink();
  Call call{handler, std::nullopt, {}, source};
  for (const ParmVarDecl *parameter : handler->getDefinition()->parameters()) {
    const QualType type = parameter->getType();
    const bool isAddress = type->isPointerType() || type->isReferenceType() || isAggregate(type);
    call.arguments.push_back({isAddress ? Value(heap()) : m.store.anyValue(type), type});
  }
  State skipped = m.state;
  m.state.assume(truth(Sym::unknown()));
  inlineCall(m, call);
  const bool returns = m.state.running();
  m.state.join(skipped);
  return returns;
}

} // namespace

bool knowsErrorHandlers(Machine &m, NumericalLibrary library) { return handlersOf(m, library).complete; }

void mayReportErrors(Machine &m, const Call &call, NumericalLibrary library,
                     llvm::function_ref<void()> work) {
  m.log.addExternal();
  bool returns = false;
  if (const auto &functions = handlersOf(m, library).functions; !functions.empty()) {
    const InUserCode inUserCode(m);
    repeat(
        m, [] { return truth(Sym::unknown()); },
        [&] {
          for (const FunctionDecl *handler : functions) returns |= mayCall(m, handler, call.source);
        },
        [] {});
  }
  const EffectLog::Mark mark = m.log.mark();
  work();
  // The routine then leaves its results as they were.
  if (returns) m.log.markPartial(mark);
}

} // namespace hpdlc
