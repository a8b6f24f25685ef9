// Chooses the functions without directives that declare their accesses, for the sake of a relay in them.
#include "sites/Relays.h"

#include "basic/Types.h"

#include <llvm/ADT/MapVector.h>

using namespace clang;

namespace hpdlc {
namespace {

bool isLoop(const Stmt *code) { return isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(code); }

/// Whether a function that is aware would give each part of this loop a site of its own.
bool holdsDirectives(const Stmt *code, Linkage &linkage) {
  if (!code || isa<LambdaExpr>(code)) return false;
  const auto *call = dyn_cast<CallExpr>(code);
  const FunctionDecl *callee =
      call && call->getDirectCallee() ? linkage.definitionOf(call->getDirectCallee()) : nullptr;
  return linkage.directiveAt(code) ||
         (callee && callee->isDefined() && linkage.unitOf(callee).isAware(callee)) ||
         llvm::any_of(code->children(), [&](const Stmt *child) { return holdsDirectives(child, linkage); });
}

/// Visits the replicated code of a function, but does not enter the loops that are declared as a whole.
void forEachDeclared(const Stmt *code, Linkage &linkage, llvm::function_ref<void(const Stmt &)> visit) {
  if (!code || isa<LambdaExpr>(code) || linkage.directiveAt(code)) return;
  visit(*code);
  if (isLoop(code) && !holdsDirectives(code, linkage)) return;
  for (const Stmt *child : code->children()) forEachDeclared(child, linkage, visit);
}

bool hasRelay(Program &program, const Models &models, const FunctionDecl *function) {
  const TranslateRequest quiet;
  Facts unused;
  Reporting unheard;
  Scope scope(program, models, function, quiet, unused, unheard);
  bool found = false;
  forEachDeclared(function->getBody(), program.linkage, [&](const Stmt &code) {
    found = found || (isa<ForStmt>(code) && analyseRelay(scope, impliedBy(code)).translated);
  });
  return found;
}

} // namespace

void enterFunctionsWithRelays(Linkage &linkage, const Models &models) {
  llvm::DenseSet<const Stmt *> declared;
  for (Program &unit : linkage.units)
    for (const FunctionDecl *function : unit.functions())
      if (unit.isAware(function))
        forEachDeclared(function->getBody(), linkage, [&](const Stmt &code) { declared.insert(&code); });
  // A function that iterations or plain loops call must stay as quick to enter as it is.
  llvm::MapVector<const FunctionDecl *, bool> callees;
  for (Program &unit : linkage.units)
    for (const auto &[call, caller] : unit.calls())
      for (const FunctionDecl *callee :
           linkage.targetsOf(*call).value_or(std::vector<const FunctionDecl *>()))
        if (!isSystem(callee) && callee->isDefined())
          callees.insert({callee->getDefinition(), true}).first->second &= declared.contains(call);
  for (const auto &[function, isDeclared] : callees) {
    Program &unit = linkage.unitOf(function);
    // Other units may have copies of an inline or a weak function, which would not be aware.
    const bool hasOneText = !function->isTemplateInstantiation() && !function->isWeak() &&
                            !(function->isInlined() && function->isExternallyVisible());
    if (isDeclared && hasOneText && !unit.isAware(function) && !unit.proxies.find(function) &&
        hasRelay(unit, models, function))
      unit.makeAware(function);
  }
}

} // namespace hpdlc
