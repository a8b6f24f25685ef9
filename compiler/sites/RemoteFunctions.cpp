#include "sites/RemoteFunctions.h"

#include "basic/Diagnostics.h"
#include "basic/Types.h"
#include "effects/Interpreter.h"
#include "models/CFunction.h"
#include "models/NameList.h"
#include "sites/Couplings.h"
#include "sites/Leading.h"
#include "sites/RemoteLibraries.h"

using namespace clang;

namespace hpdlc {
namespace {

/// Whether the value is the same wherever and whenever the program starts.
bool isFixed(const Stmt *code) {
  if (!code) return true;
  if (const auto *name = dyn_cast<DeclRefExpr>(code)) {
    const auto *variable = dyn_cast<VarDecl>(name->getDecl());
    if (variable)
      return variable->getType().isConstant(variable->getASTContext()) && variable->getAnyInitializer() &&
             !variable->getAnyInitializer()->isValueDependent() &&
             variable->getAnyInitializer()->isConstantInitializer(variable->getASTContext(), false);
    const auto *function = dyn_cast<FunctionDecl>(name->getDecl());
    const CFunction *model = function ? findCFunction(*function) : nullptr;
    const bool isArithmetic = model && model->flags == 0 && function->getReturnType()->isFloatingType();
    return !function || function->isConstexpr() || isArithmetic;
  }
  const auto *made = dyn_cast<CXXConstructExpr>(code);
  const auto *member = dyn_cast<MemberExpr>(code);
  if (made && !made->getConstructor()->isConstexpr() && !made->getConstructor()->isTrivial() &&
      !isOfLibrary(made->getConstructor()))
    return false;
  if (member && !isa<FieldDecl>(member->getMemberDecl()) && !isOfLibrary(member->getMemberDecl()))
    return false;
  return !isa<CXXNewExpr>(code) && llvm::all_of(code->children(), isFixed);
}

/// As `double *p = (double[]){1, 2}` does: memory that may change, and that no name leads to.
bool makesNamelessObject(const Stmt *code) {
  if (!code) return false;
  const auto *literal = dyn_cast<CompoundLiteralExpr>(code);
  return (literal && !literal->getType()->getBaseElementTypeUnsafe()->isRecordType() &&
          !literal->getType().isConstQualified()) ||
         llvm::any_of(code->children(), makesNamelessObject);
}

struct Findings {
  RemoteNeeds needs;
  std::vector<Refusal> faults;
  /// Faults that the link may take away.
  std::vector<Refusal> doubts;
};

class Check {
public:
  Check(const FunctionDecl &function, Linkage &linkage, const Models &models,
        const llvm::DenseSet<const VarDecl *> &changeable)
      : function_(function), linkage_(linkage), models_(models), changeable_(changeable),
        reach_(reachOf(function, linkage)) {}

  Findings run(bool keepsNothing) {
    const llvm::DenseSet<const Decl *> written = findWrites();
    for (const auto &[global, source] : reach_.globals)
      if (!written.contains(linkage_.declarationsOf(global).front())) checkGlobal(*global, source);
    for (const auto &[callee, source] : reach_.outside) checkOutside(*callee, source);
    for (const CallExpr *call : reach_.calls)
      if (const FunctionDecl *callee = call->getDirectCallee()) checkArguments(*call, *callee);
    for (const ParmVarDecl *parameter : function_.parameters())
      if (isHdf5Handle(parameter->getType()))
        fault({Reason::RemoteDescriptor, parameter->getName()}, nullptr);
    const LibraryVerdict libraries =
        checkLibraries(function_, reach_, linkage_, models_, changeable_, keepsNothing);
    llvm::append_range(found_.faults, libraries.faults);
    found_.needs.staysFor = libraries.staysFor;
    found_.needs.setsUp = libraries.setsUp;
    return std::move(found_);
  }

private:
  void fault(const Cause &cause, const Stmt *source) { found_.faults.push_back({cause, source}); }
  void doubt(const Cause &cause, const Stmt *source) { found_.doubts.push_back({cause, source}); }

  /// A worker also notices the changes that the analysis does not see, and hands the call back.
  llvm::DenseSet<const Decl *> findWrites() {
    llvm::DenseSet<const Decl *> written;
    if (!function_.hasBody()) return written;
    const FunctionDecl *definition = function_.getDefinition();
    Interpreter body(linkage_.unitOf(definition), models_, definition, {});
    body.run(definition->getBody());
    for (const Access &access : body.effects().accesses) {
      const VarDecl *variable = body.names().variableAt(access.base);
      if (access.kind != Access::Read && variable && variable->hasGlobalStorage() && !isOfLibrary(variable) &&
          written.insert(linkage_.declarationsOf(variable).front()).second)
        fault({Reason::RemoteWritesGlobal, variable->getName()}, access.source);
    }
    return written;
  }

  void checkGlobal(const VarDecl &global, const Stmt *source) {
    const std::string name = global.getNameAsString();
    if (isOfLibrary(&global)) {
      found_.needs.usesStreams |= name == "cout" || name == "cerr" || name == "clog";
      return;
    }
    ASTContext &context = global.getASTContext();
    const QualType type = global.getType();
    const Expr *init = global.getAnyInitializer();
    const CXXRecordDecl *record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    const bool isMutable = record && record->hasDefinition() && record->hasMutableFields();
    const bool isConstant = (type.isConstant(context) || type->isReferenceType()) && !isMutable;
    if (!global.hasDefinition() && !(isConstant && init)) return doubt({Reason::RemoteUnseen, name}, source);

    const bool changes = !isConstant && (isMutable || changeable_.contains(&global));
    const bool strangersMayChange =
        !isConstant && global.isExternallyVisible() && !global.isStaticLocal() && !linkage_.isClosed();
    const bool startsAlike =
        !init || ((global.hasConstantInitialization() || init->isConstantInitializer(context, false))
                      ? !makesNamelessObject(init)
                      : isSelfContained(type) && isFixed(init));
    const bool isSame = startsAlike && !changes;
    if (global.isStaticLocal()) {
      if (!isSame) fault({Reason::RemoteStatic, name}, source);
    } else if (!isPlain(type)) {
      if (!isSame) fault({Reason::RemoteGlobal, name}, source);
      if (isSame && strangersMayChange) doubt({Reason::RemoteGlobal, name}, source);
    } else if (!isSame || !isConstant) {
      send(global, source, changes || strangersMayChange);
    }
  }

  void send(const VarDecl &global, const Stmt *source, bool mayChange) {
    const std::string name = global.getNameAsString();
    if (isHdf5Handle(global.getType())) return fault({Reason::RemoteDescriptor, name}, source);
    if (name.empty() || isa<VarTemplateSpecializationDecl>(global) ||
        (global.isStaticDataMember() &&
         (global.getAccess() != AS_public || global.getTemplateSpecializationKind() != TSK_Undeclared)))
      return fault({Reason::RemoteCannotName, name}, source);
    found_.needs.globals.push_back(&global);
    if (mayChange && found_.needs.setByProgram.empty()) found_.needs.setByProgram = name;
  }

  void checkOutside(const FunctionDecl &callee, const Stmt *source) {
    if (!isOfLibrary(&callee) && !models_.knows(callee) && !callee.isImplicit() && !callee.isDefaulted() &&
        !callee.isDeleted() && !callee.isTemplateInstantiation())
      doubt({Reason::RemoteUnseen, callee.getNameAsString()}, source);
  }

  bool opensDescriptors() const {
    return llvm::any_of(reach_.outside, [](const auto &entry) {
      return listed("open open64 openat creat mkstemp mkostemp mkstemps fileno socket pipe dirfd",
                    nameOf(entry.first));
    });
  }

  void checkArguments(const CallExpr &call, const FunctionDecl &callee) {
    if (!isCFunction(callee) || !isOfLibrary(&callee) || call.getNumArgs() == 0) return;
    if (nameOf(&callee) == "getenv") {
      const auto *literal = dyn_cast<StringLiteral>(call.getArg(0)->IgnoreParenImpCasts());
      if (!literal) return fault(Reason::RemoteEnvironment, &call);
      found_.needs.environment.insert(literal->getBytes().str());
    }
    const CFunction *model = findCFunction(callee);
    const bool takesDescriptor = isDescriptorCall(callee);
    if (!takesDescriptor && !(model && model->useOf(0).kind == Use::Handle)) return;
    const Expr *argument = call.getArg(0)->IgnoreParenImpCasts();
    const auto constant = argument->getIntegerConstantExpr(callee.getASTContext());
    if (constant && *constant == 0 && takesDescriptor) fault({Reason::RemoteHiddenState, "stdin"}, &call);
    while (const auto *member = dyn_cast<MemberExpr>(argument))
      argument = member->getBase()->IgnoreParenImpCasts();
    const auto *name = dyn_cast<DeclRefExpr>(argument);
    const auto *variable = name && !constant ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    if (!variable || isOfLibrary(variable) || isHdf5Handle(variable->getType())) return;
    if (variable->hasGlobalStorage() || (takesDescriptor && !opensDescriptors() && !variable->hasInit()) ||
        (isa<ParmVarDecl>(variable) && variable->getDeclContext() == function_.getDefinition()))
      fault({Reason::RemoteDescriptor, variable->getName()}, &call);
  }

  const FunctionDecl &function_;
  Linkage &linkage_;
  const Models &models_;
  const llvm::DenseSet<const VarDecl *> &changeable_;
  const Reach reach_;
  Findings found_;
};

/// Such a loop is how a program asks for a farm.
bool isCalledByIndependentLoop(const FunctionDecl &function, Linkage &linkage) {
  const Leading leading(linkage, [&](const FunctionDecl &one) {
    return linkage.declarationsOf(&one).front() == linkage.declarationsOf(&function).front();
  });
  return llvm::any_of(linkage.units, [&](const Program &unit) {
    return llvm::any_of(unit.pragmas.directives, [&](const auto &entry) {
      return entry.second.kind == Directive::Independent && leading.firstIn(entry.second.body).call;
    });
  });
}

void warnOfNesting(const Proxy &remote, const Program &unit, const TranslateRequest &request) {
  reportSerial(unit.context.getDiagnostics(), request.serialLoops, remote.directive->location,
               "on a farm, the program calls '" + remote.function->getNameAsString() +
                   "' itself: only coupled programs pass containers and pointers that lie in arguments");
}

void warnOfStay(const Proxy &remote, const std::string &culprit, Program &unit,
                const TranslateRequest &request) {
  const std::string hint =
      needsProgram(culprit)
          ? ""
          : "; if libraries keep nothing that matters from one call to the next, add 'keep()'";
  reportSerial(unit.context.getDiagnostics(), request.serialLoops, remote.directive->location,
               "a program makes its calls of '" + remote.function->getNameAsString() +
                   "' itself, since a worker may lack the state that '" + culprit + "' uses" + hint);
}

} // namespace

bool isDescriptorCall(const FunctionDecl &callee) {
  return listed(
      "read pread write pwrite writev lseek fstat fsync close send recv fdopen dprintf ioctl ftruncate",
      nameOf(&callee));
}

bool isHdf5Handle(QualType type) {
  const auto *name = type->getAs<TypedefType>();
  return name && name->getDecl()->getName() == "hid_t";
}

void reportAtRemote(const Proxy &remote, const std::string &message, const Stmt *culprit, Linkage &linkage) {
  DiagnosticsEngine &engine = remote.function->getASTContext().getDiagnostics();
  reportError(engine, remote.directive->location, message);
  if (!culprit) return;
  DiagnosticsEngine &other = linkage.unitOf(culprit).context.getDiagnostics();
  other.notePriorDiagnosticFrom(engine);
  other.Report(culprit->getBeginLoc(), other.getCustomDiagID(DiagnosticsEngine::Note, "here"))
      << culprit->getSourceRange();
}

void checkRemoteFunctions(Linkage &linkage, ArrayRef<UnitToAnalyse> units, const Models &models,
                          bool awaitsLink) {
  std::optional<llvm::DenseSet<const VarDecl *>> changeable;
  std::map<const FunctionDecl *, Findings> checked;
  for (const auto &[given, unit] : llvm::zip(units, linkage.units))
    for (Proxy &remote : unit.proxies.functions) {
      const FunctionDecl *function = linkage.definitionOf(remote.function);
      if (!remote.directive->remote || (remote.uses.empty() && !function->isDefined())) continue;
      if (remote.isNested && !remote.coupling && !awaitsLink && remote.function->isDefined() &&
          isCalledByIndependentLoop(*function, linkage))
        warnOfNesting(remote, unit, given.request);
      if (!mayGoToFarm(remote)) continue;
      if (function->isDefined()) function = function->getDefinition();
      if (!changeable) changeable = changeableGlobals(linkage);
      const auto [entry, isNew] = checked.try_emplace(function);
      Findings &found = entry->second;
      if (isNew) {
        found = Check(*function, linkage, models, *changeable).run(remote.directive->keep.has_value());
        if (!awaitsLink) llvm::append_range(found.faults, found.doubts);
        if (!awaitsLink || !mayYetBeServed(*function, unit)) {
          if (!found.faults.empty() && isCalledByIndependentLoop(*function, linkage))
            for (const Refusal &fault : found.faults)
              reportAtRemote(remote,
                             "the remote function '" + remote.function->getNameAsString() + "' " +
                                 fault.cause.text(),
                             fault.culprit, linkage);
          if (found.faults.empty() && found.doubts.empty() && !found.needs.staysFor.empty())
            warnOfStay(remote, found.needs.staysFor, unit, given.request);
        }
      }
      if (!found.faults.empty()) remote.unfit = found.faults.front().cause.text();
      if (found.faults.empty() && found.doubts.empty()) remote.needs = found.needs;
      remote.symbol = linkage.symbolOf(function);
      if (remote.symbol.empty())
        remote.symbol = function->getQualifiedNameAsString() + " " + function->getType().getAsString() + " " +
                        std::to_string(function->getASTContext().getSourceManager().getPresumedLineNumber(
                            function->getLocation()));
    }
}

} // namespace hpdlc
