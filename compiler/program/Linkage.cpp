#include "program/Linkage.h"
#include "basic/Assert.h"
#include "basic/Types.h"

using namespace clang;

namespace hpdlc {

Linkage::Linkage(ArrayRef<Unit> parsed, const Allocators &allocators, bool closed,
                 ArrayRef<std::string> wrapped)
    : closed_(closed), wrapped_(wrapped.begin(), wrapped.end()) {
  for (const Unit &unit : parsed) {
    for (const auto &[marker, directive] : unit.pragmas.directives) directives_[marker] = &directive;
    blocks_.insert(unit.pragmas.blocks.begin(), unit.pragmas.blocks.end());
    units.emplace_back(unit.context, unit.pragmas, allocators, *this);
  }
  for (Program &unit : units) index(unit);
  for (Program &unit : units) findProxies(unit);
  spreadAwareness();
}

void Linkage::index(Program &unit) {
  for (const FunctionDecl *function : unit.functions())
    if (const std::string &symbol = symbolOf(function);
        !symbol.empty() && !function->isWeak() &&
        unit.context.GetGVALinkageForFunction(function) != GVA_AvailableExternally)
      definitions_.try_emplace(symbol, function);
  for (const NamedDecl *decl : unit.externals()) {
    // A library that is loaded later is a part of the program that no link sees.
    closed_ &= !decl->getIdentifier() || !llvm::is_contained({"dlopen", "dlmopen", "dlsym"}, decl->getName());
    if (!isSystem(decl) && !symbolOf(decl).empty()) declarations_[symbolOf(decl)].push_back(decl);
  }
}

Program &Linkage::unitOf(const Decl *decl) {
  const ASTContext &context = decl->getASTContext();
  const auto found = llvm::find_if(units, [&](const Program &unit) { return &unit.context == &context; });
  HPDLC_ASSERT(found != units.end());
  return *found;
}

Program &Linkage::unitOf(const Stmt *code) {
  for (Program &unit : llvm::drop_end(units))
    if (unit.context.getAllocator().identifyObject(code)) return unit;
  return units.back();
}

ASTContext &Linkage::contextForTypes(const Program &home) {
  if (home.context.getLangOpts().CPlusPlus) return home.context;
  for (const Program &unit : units)
    if (unit.context.getLangOpts().CPlusPlus) return unit.context;
  return home.context;
}

const std::string &Linkage::symbolOf(const NamedDecl *decl) {
  const auto [entry, added] = symbols_.try_emplace(decl->getCanonicalDecl());
  if (!added || !decl->isExternallyVisible() || decl->isTemplated() || decl->isInvalidDecl())
    return entry->second;
  ASTContext &context = decl->getASTContext();
  entry->second = manglers_.try_emplace(&context, context).first->second.getName(decl->getMostRecentDecl());
  if (wrapped_.contains(entry->second)) entry->second.clear();
  return entry->second;
}

const FunctionDecl *Linkage::definitionOf(const FunctionDecl *function) {
  if (units.size() == 1 || (function->isDefined() && !function->isWeak()) || function->isTrivial() ||
      function->isReplaceableGlobalAllocationFunction())
    return function;
  const FunctionDecl *definition = definitions_.lookup(symbolOf(function));
  return definition ? definition : function;
}

SmallVector<const Decl *, 1> Linkage::declarationsOf(const Decl *decl) {
  if (units.size() > 1 && isa<FunctionDecl, VarDecl>(decl))
    if (const auto found = declarations_.find(symbolOf(cast<NamedDecl>(decl))); found != declarations_.end())
      return found->second;
  return {decl->getCanonicalDecl()};
}

const VarDecl *Linkage::bestDeclaration(const VarDecl *variable, const Program &home) {
  if (units.size() == 1 || variable->hasLocalStorage() || variable->isStaticLocal()) return variable;
  const auto merit = [&](const VarDecl *one) {
    const bool hasValue = one->getType().isConstant(one->getASTContext()) && one->getAnyInitializer();
    return std::tuple(!one->getType()->isIncompleteType(), hasValue && !one->isWeak(),
                      &one->getASTContext() == &home.context && (one == variable || one->isFileVarDecl()),
                      one->isFileVarDecl());
  };
  const VarDecl *best = variable;
  for (const Decl *first : declarationsOf(variable))
    for (const Decl *other : first->redecls())
      if (const auto *candidate = dyn_cast<VarDecl>(other); candidate && merit(candidate) > merit(best))
        best = candidate;
  return best;
}

std::optional<std::vector<const FunctionDecl *>> Linkage::targetsOf(const CallExpr &call) {
  const FunctionDecl *callee = call.getDirectCallee();
  if (!callee) return indirectCalls.throughPointer(call.getCallee()->getType());
  const auto *method = dyn_cast<CXXMethodDecl>(callee);
  const auto *name = dyn_cast<MemberExpr>(call.getCallee()->IgnoreParens());
  if (method && method->isVirtual() && !(name && name->hasQualifier()))
    if (auto overriders = indirectCalls.overridersOf(*method)) return overriders;
  return std::vector{definitionOf(callee)};
}

std::optional<OpenMpBlock> Linkage::blockAt(const Stmt *statement) const {
  const auto found = blocks_.find(statement);
  return found == blocks_.end() ? std::nullopt : std::optional(found->second);
}

void Linkage::spreadAwareness() {
  const auto mayBeServed = [&](const FunctionDecl *callee) {
    const Proxy *proxy = unitOf(callee).proxies.find(callee);
    return proxy && proxy->directive->remote;
  };
  std::vector<std::pair<const FunctionDecl *, const FunctionDecl *>> edges;
  for (Program &unit : units)
    for (const auto &[call, caller] : unit.calls())
      for (const FunctionDecl *callee : targetsOf(*call).value_or(std::vector<const FunctionDecl *>()))
        if (!isSystem(callee) && (callee->isDefined() || mayBeServed(callee)))
          edges.emplace_back(caller, callee);
  // The linker keeps any one copy of an inline function, so all units have to agree on it. Those that are not
  // here agree only on what follows from their own text.
  for (const bool acrossUnits : {false, true})
    for (bool grew = true; std::exchange(grew, false);)
      for (const auto &[caller, callee] : edges) {
        const bool isOnlyCopy =
            !caller->isExternallyVisible() || !(caller->isInlined() || caller->isTemplateInstantiation());
        const bool allowed =
            acrossUnits ? closed_ || isOnlyCopy : &caller->getASTContext() == &callee->getASTContext();
        // The runtime looks after the arguments of a served function, so its callers need not close data.
        const bool isAware = callee->isDefined() ? unitOf(callee).isAware(callee) : acrossUnits;
        if (allowed && isAware) grew |= unitOf(caller).makeAware(caller);
      }
}

} // namespace hpdlc
