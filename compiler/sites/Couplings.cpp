#include "sites/Couplings.h"

#include "basic/Diagnostics.h"
#include "basic/Types.h"
#include "effects/Models.h"
#include "program/Reach.h"
#include "program/Routes.h"
#include "sites/CouplingSignature.h"
#include "sites/CouplingState.h"
#include "sites/CouplingTraits.h"
#include "sites/KeptPointers.h"
#include "sites/RemoteFunctions.h"

using namespace clang;

namespace hpdlc {
namespace {

/// What the serial program has once, and that cannot follow a call into another process.
constexpr StringRef callersOwn[] = {
    "stdin", "cin",       "wcin",    "scanf",  "vscanf", "wscanf",      "getchar", "getchar_unlocked",
    "gets",  "getwchar",  "optarg",  "optind", "getopt", "getopt_long", "signal",  "sigaction",
    "alarm", "setitimer", "freopen", "dup2",   "dup3",   "setrlimit",   "fchdir",  "set_terminate"};

/// The functions that may lead to one that another program serves.
class ServedCalls {
public:
  static ServedCalls &of(Linkage &linkage) { return linkage.units.front().findings<ServedCalls>(); }

  void find(Linkage &linkage) {
    leading_.emplace(linkage, [&](const FunctionDecl &one) { return isServedElsewhere(&one, linkage); });
  }
  const Leading *leading() const { return leading_ ? &*leading_ : nullptr; }

private:
  std::optional<Leading> leading_;
};

/// Reports what a served function does that would only work in its caller's process.
class Review {
public:
  Review(const Proxy &remote, Linkage &linkage)
      : remote_(remote), linkage_(linkage),
        definition_(*linkage.definitionOf(remote.function)->getDefinition()) {}

  void run() {
    const Reach reach = reachOf(definition_, linkage_);
    for (const auto &[global, source] : reach.globals)
      if (isOfLibrary(global) && llvm::is_contained(callersOwn, global->getName()))
        fail({Reason::ServedUsesCallers, global->getName()}, source);
    for (const auto &[callee, source] : reach.outside) {
      const Proxy *proxy = linkage_.unitOf(callee).proxies.find(callee);
      if (isOfLibrary(callee) && !isa<CXXMethodDecl>(callee) &&
          llvm::is_contained(callersOwn, nameOf(callee)))
        fail({Reason::ServedUsesCallers, nameOf(callee)}, source);
      else if (proxy && proxy->directive->remote && !isOfLibrary(callee))
        fail({Reason::ServedCallsOut, callee->getNameAsString()}, source);
    }
    for (const CallExpr *call : reach.calls) checkDescriptor(*call);
    for (const ParmVarDecl *parameter : definition_.parameters())
      if (isHdf5Handle(parameter->getType()))
        fail({Reason::ServedUsesCallers, parameter->getName()}, nullptr);
  }

private:
  void fail(const Cause &cause, const Stmt *culprit) {
    reportAtRemote(remote_, cause.text(), culprit, linkage_);
  }

  void checkDescriptor(const CallExpr &call) {
    const FunctionDecl *callee = call.getDirectCallee();
    if (!callee || !isOfLibrary(callee) || isa<CXXMethodDecl>(callee) || call.getNumArgs() == 0 ||
        !isDescriptorCall(*callee))
      return;
    const auto number = call.getArg(0)->getIntegerConstantExpr(callee->getASTContext());
    if (number && *number == 0) fail({Reason::ServedUsesCallers, "stdin"}, &call);
    const auto *name = dyn_cast<DeclRefExpr>(call.getArg(0)->IgnoreParenCasts());
    if (const auto *member = dyn_cast<MemberExpr>(call.getArg(0)->IgnoreParenCasts()))
      name = dyn_cast<DeclRefExpr>(member->getBase()->IgnoreParenCasts());
    if (name && llvm::is_contained(definition_.parameters(), name->getDecl()))
      fail({Reason::ServedUsesCallers, name->getDecl()->getName()}, &call);
  }

  const Proxy &remote_;
  Linkage &linkage_;
  const FunctionDecl &definition_;
};

const FunctionDecl *mainOf(const Program &unit) {
  const auto found = llvm::find_if(unit.functions(), std::mem_fn(&FunctionDecl::isMain));
  return found == unit.functions().end() ? nullptr : *found;
}

/// Only one declaration of a served function gets code, and the others a coupling with no signature.
std::vector<Proxy *> chooseFunctions(Linkage &linkage, const ProgramRequest &request) {
  const bool serves = request.serves;
  std::vector<Proxy *> chosen;
  std::set<const FunctionDecl *> served;
  for (Program &unit : linkage.units)
    for (Proxy &remote : unit.proxies.functions) {
      const FunctionDecl *definition = linkage.definitionOf(remote.function)->getDefinition();
      if (!remote.directive->remote || (definition && !serves)) continue;
      if (!serves && (isOfLibrary(remote.function) ||
                      llvm::is_contained(request.linked, linkage.symbolOf(remote.function))))
        continue;
      remote.coupling = Coupling{.isServedHere = serves};
      remote.symbol = linkage.symbolOf(remote.function);
      if (serves ? definition && definition->isExternallyVisible() && served.insert(definition).second
                 : !remote.uses.empty())
        chosen.push_back(&remote);
    }
  return chosen;
}

} // namespace

void findCouplings(Linkage &linkage, const Models &models, const ProgramRequest &request) {
  if (request.awaitsLink) return;
  const std::vector<Proxy *> chosen = chooseFunctions(linkage, request);
  if (chosen.empty()) return;
  if (!request.serves) ServedCalls::of(linkage).find(linkage);

  std::vector<const FunctionDecl *> roots;
  for (const Program &unit : linkage.units)
    if (const FunctionDecl *main = mainOf(unit)) roots.push_back(main);
  if (request.serves && !roots.empty())
    reportError(chosen[0]->function->getASTContext().getDiagnostics(), chosen[0]->directive->location,
                Cause(Reason::ServedHasMain).text());
  for (const Proxy *remote : chosen)
    if (request.serves) roots.push_back(linkage.definitionOf(remote->function)->getDefinition());
  for (Proxy *remote : chosen) {
    remote->coupling->signature = signatureOf(*remote);
    remote->coupling->text = declarationOf(*remote);
    if (!request.serves) continue;
    Review(*remote, linkage).run();
    remote->coupling->traits =
        traitsOf(*linkage.definitionOf(remote->function)->getDefinition(), linkage, models);
    if (remote->directive->keep) remote->coupling->traits.emplace_back("apart");
  }
  Coupling &speaker = *chosen[0]->coupling;
  speaker.speaksForProgram = true;
  speaker.programTraits = traitsOfProgram(linkage, models, ServedCalls::of(linkage).leading());
  if (request.serves && llvm::is_contained(speaker.programTraits, "borrows")) {
    std::vector<ServedFunction> functions;
    functions.reserve(chosen.size());
    for (Proxy *remote : chosen)
      functions.push_back(
          {linkage.definitionOf(remote->function)->getDefinition(), &remote->coupling->traits});
    spreadBorrowing(std::move(functions), linkage);
  }
  speaker.state = stateOf(roots, linkage, request.unseenVariables);
}

std::optional<Refusal> refusalForServedCalls(const Directive &directive, Linkage &linkage) {
  const Leading *leading = ServedCalls::of(linkage).leading();
  const auto [call, served] = leading ? leading->firstIn(directive.body) : Leading::Found();
  if (!call) return std::nullopt;
  return Refusal{{directive.kind == Directive::Local ? Reason::ServedCallInLocal : Reason::ServedCall,
                  served->getNameAsString()},
                 call};
}

bool mayYetBeServed(const FunctionDecl &definition, const Program &unit) {
  return definition.isExternallyVisible() && !mainOf(unit);
}

} // namespace hpdlc
