#include "program/ProxySignatures.h"

#include "basic/Diagnostics.h"
#include "basic/Reasons.h"
#include "basic/Types.h"
#include "program/Program.h"
#include "program/Routes.h"

using namespace clang;

namespace hpdlc {
namespace {

const ParmVarDecl *holderOf(const Expr *object);

/// The parameter that leads to the elements of a pointer or an array.
const ParmVarDecl *holderOfElements(const Expr *array) {
  array = array->IgnoreParenImpCasts();
  if (array->getType()->isArrayType()) return holderOf(array);
  const auto *name = dyn_cast<DeclRefExpr>(array);
  return name && name->getDecl()->getType()->isPointerType() ? dyn_cast<ParmVarDecl>(name->getDecl())
                                                             : nullptr;
}

const ParmVarDecl *holderOf(const Expr *object) {
  object = object->IgnoreParenImpCasts();
  if (const auto *name = dyn_cast<DeclRefExpr>(object))
    return name->getDecl()->getType()->isReferenceType() ? dyn_cast<ParmVarDecl>(name->getDecl()) : nullptr;
  if (const auto *member = dyn_cast<MemberExpr>(object); member && !member->refersToBitField())
    return member->isArrow() ? holderOfElements(member->getBase()) : holderOf(member->getBase());
  if (const auto *element = dyn_cast<ArraySubscriptExpr>(object)) return holderOfElements(element->getBase());
  const auto *unary = dyn_cast<UnaryOperator>(object);
  return unary && unary->getOpcode() == UO_Deref ? holderOfElements(unary->getSubExpr()) : nullptr;
}

/// Reads the declaration and the clauses of one proxied function.
class Signature {
public:
  Signature(Program &program, Proxy &proxy) : program_(program), context_(program.context), proxy_(proxy) {}

  void read() {
    const FunctionDecl &function = *proxy_.function;
    if (function.isVariadic() || function.isConstexpr() || function.isCXXClassMember())
      return fail(function.getLocation(),
                  {Reason::ProxyKind, proxy_.directive->remote ? "remote" : "proxied"});
    if (proxy_.directive->remote && holdsPointers(proxy_)) {
      proxy_.isNested = true;
      findRoutes(proxy_, context_);
      return findUses();
    }
    for (const auto *clause : {&proxy_.directive->reads, &proxy_.directive->writes})
      for (const Section &section : clause->value_or(std::vector<Section>())) check(section);
    for (const ParmVarDecl *parameter : proxy_.marker->parameters())
      proxy_.parameters.push_back(passingOf(*parameter));
    const QualType result = function.getReturnType();
    if (const auto passing = passingOf(result))
      proxy_.result = *passing;
    else
      fail(function.getLocation(), {Reason::ProxyResult, result.getAsString()});
    if (proxy_.directive->remote) refuseHandles();
    if (proxy_.directive->remote && !failed_) findRoutes(proxy_, context_);
    findUses();
  }

private:
  void fail(SourceLocation location, const Cause &cause) {
    reportError(context_.getDiagnostics(), location, cause.text());
    failed_ = true;
  }

  void check(const Section &section) {
    const std::string name = excerpt(section.base, context_);
    const SourceLocation place = section.base->getExprLoc();
    QualType type = section.base->IgnoreParenImpCasts()->getType();
    const bool endless = type->isPointerType() || type->isIncompleteArrayType();
    if (endless && (section.ranges.empty() || !(section.ranges[0].subscript || section.ranges[0].length)))
      return fail(place, {Reason::ProxyNeedsLength, name});
    const ParmVarDecl *parameter = parameterOf(section);
    if (!parameter) return fail(place, {Reason::ProxySection, proxy_.directiveName()});
    named_.insert(parameter);
    for (std::size_t k = 0; k < section.ranges.size(); k++) {
      if (k > 0 && !type->isArrayType()) return fail(place, {Reason::ProxyRows, name});
      type = type->isArrayType() ? context_.getAsArrayType(type)->getElementType() : type->getPointeeType();
    }
    if (!type->isVoidType() && !isPlain(type)) fail(place, {Reason::ProxyNotPlain, name});
  }

  std::optional<Proxy::Passing> passingOf(QualType type) const {
    if (type->isVoidType() || isPlain(type)) return Proxy::Value;
    if (!type->isPointerType()) return std::nullopt;
    const QualType target = type->getPointeeType();
    if (context_.hasSameType(target, context_.CharTy.withConst())) return Proxy::String;
    if (target->isIncompleteType() && !target->isArrayType()) return Proxy::Handle;
    return std::nullopt;
  }

  Proxy::Passing passingOf(const ParmVarDecl &parameter) {
    const QualType type = parameter.getType();
    const std::string name = parameter.getIdentifier() ? parameter.getNameAsString() : "NAME";
    if (named_.contains(&parameter) && !type->isRValueReferenceType()) return Proxy::Buffer;
    if (const auto passing = passingOf(type)) return *passing;
    if (failed_) return Proxy::Value;
    if (!(type->isPointerType() || type->isLValueReferenceType()) || !isPlain(type->getPointeeType()))
      fail(parameter.getLocation(), {Reason::ProxyParameter, type.getAsString()});
    else
      fail(parameter.getLocation(), {Reason::ProxyNeedsClause, proxy_.directiveName(),
                                     (type->getPointeeType().isConstQualified() ? "reads(" : "writes(") +
                                         name + (type->isPointerType() ? "[0:n])" : ")")});
    return Proxy::Value;
  }

  void refuseHandles() {
    for (const auto &[parameter, passing] : llvm::zip(proxy_.marker->parameters(), proxy_.parameters))
      if (passing == Proxy::Handle)
        fail(parameter->getLocation(), {Reason::RemoteHandle, parameter->getType().getAsString()});
    if (proxy_.result == Proxy::Handle)
      fail(proxy_.function->getLocation(),
           {Reason::RemoteHandle, proxy_.function->getReturnType().getAsString()});
  }

  void findUses() {
    const SourceManager &files = context_.getSourceManager();
    for (const DeclRefExpr *use : program_.namesOf(proxy_.function)) {
      if (files.isBeforeInTranslationUnit(proxy_.function->getEndLoc(), use->getLocation()))
        proxy_.uses.push_back(use);
      else if (files.isBeforeInTranslationUnit(use->getLocation(), proxy_.function->getLocation()))
        fail(use->getLocation(),
             {Reason::ProxyTooLate, proxy_.function->getNameAsString(), proxy_.directiveName()});
    }
  }

  Program &program_;
  ASTContext &context_;
  Proxy &proxy_;
  llvm::DenseSet<const ParmVarDecl *> named_;
  bool failed_ = false;
};

/// A marker comes after its function, and shares the location of its name.
void findIn(const DeclContext &scope, Program &program, const FunctionDecl *&previous) {
  for (const Decl *decl : scope.decls()) {
    if (isa<NamespaceDecl, LinkageSpecDecl>(decl)) findIn(*cast<DeclContext>(decl), program, previous);
    const auto *function = dyn_cast<FunctionDecl>(decl);
    if (!function || function->isImplicit()) continue;
    const auto *body = function->doesThisDeclarationHaveABody()
                           ? dyn_cast_or_null<CompoundStmt>(function->getBody())
                           : nullptr;
    const Directive *directive = body ? program.pragmas.directiveAt(body->body_front()) : nullptr;
    if (!directive || directive->kind != Directive::Proxy) {
      previous = function;
    } else if (!previous || previous->getLocation() != function->getLocation()) {
      reportError(program.context.getDiagnostics(), directive->location,
                  Cause(Reason::ProxyPlace, directive->remote ? "remote" : "proxy").text());
    } else if (const Proxy *earlier = program.proxies.find(previous); !earlier) {
      Signature(program, program.proxies.functions.emplace_back(Proxy{previous, function, directive})).read();
    } else if (earlier->directive->remote != directive->remote) {
      reportError(program.context.getDiagnostics(), directive->location,
                  Cause(Reason::ProxyAndRemote, previous->getNameAsString()).text());
    }
  }
}

} // namespace

const Proxy *Proxies::find(const FunctionDecl *function) const {
  for (const Proxy &proxy : functions)
    if (proxy.function->getCanonicalDecl() == function->getCanonicalDecl()) return &proxy;
  return nullptr;
}

const ParmVarDecl *parameterOf(const Section &section) {
  return section.ranges.empty() ? holderOf(section.base) : holderOfElements(section.base);
}

void findProxies(Program &program) {
  const FunctionDecl *previous = nullptr;
  findIn(*program.context.getTranslationUnitDecl(), program, previous);
}

} // namespace hpdlc
