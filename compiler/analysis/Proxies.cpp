#include "analysis/Proxies.h"

#include "analysis/Interpreter.h"
#include "analysis/Types.h"
#include "frontend/Report.h"

#include <clang/AST/StmtCXX.h>
#include <llvm/Support/DJB.h>

using namespace clang;

namespace hpdl {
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
      return fail(function.getLocation(), "a variadic, constexpr or member function cannot be proxied; put "
                                          "'proxy' on an ordinary function that calls it");
    for (const auto *clause : {&proxy_.directive->reads, &proxy_.directive->writes})
      for (const Section &section : clause->value_or(std::vector<Section>())) check(section);
    for (const ParmVarDecl *parameter : proxy_.marker->parameters())
      proxy_.parameters.push_back(passingOf(*parameter));
    const QualType result = function.getReturnType();
    if (const auto passing = passingOf(result))
      proxy_.result = *passing;
    else
      fail(function.getLocation(), "a result of type '" + result.getAsString() +
                                       "' cannot travel; return plain data, a 'const char *' or a 'void *'");
    findUses();
  }

private:
  void fail(SourceLocation location, const std::string &message) {
    reportError(context_.getDiagnostics(), location, message);
    failed_ = true;
  }

  void check(const Section &section) {
    const std::string name = "'" + excerpt(section.base, context_) + "'";
    const SourceLocation place = section.base->getExprLoc();
    QualType type = section.base->IgnoreParenImpCasts()->getType();
    const bool endless = type->isPointerType() || type->isIncompleteArrayType();
    if (endless && (section.ranges.empty() || !(section.ranges[0].subscript || section.ranges[0].length)))
      return fail(place, name + " needs a length, as in '" + excerpt(section.base, context_) + "[0:n]'");
    const ParmVarDecl *parameter = parameterOf(section);
    if (!parameter)
      return fail(place, "a section of 'proxy' must be plain data that a parameter points or refers to");
    named_.insert(parameter);
    for (std::size_t k = 0; k < section.ranges.size(); k++) {
      if (k > 0 && !type->isArrayType())
        return fail(place, name + " has too few dimensions, or rows that do not lie in one array");
      type = type->isArrayType() ? context_.getAsArrayType(type)->getElementType() : type->getPointeeType();
    }
    if (!type->isVoidType() && !isPlain(type)) fail(place, name + " is not plain data, so it cannot travel");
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
      fail(parameter.getLocation(),
           "a parameter of type '" + type.getAsString() +
               "' cannot travel; pass plain data, a pointer to it or a 'const char *'");
    else
      fail(parameter.getLocation(),
           "'proxy' must say what the function touches here, as in '" +
               std::string(type->getPointeeType().isConstQualified() ? "reads(" : "writes(") + name +
               (type->isPointerType() ? "[0:n])'" : ")'"));
    return Proxy::Value;
  }

  void findUses() {
    const SourceManager &files = context_.getSourceManager();
    for (const DeclRefExpr *use : program_.namesOf(proxy_.function)) {
      if (files.isBeforeInTranslationUnit(proxy_.function->getEndLoc(), use->getLocation()))
        proxy_.uses.push_back(use);
      else if (files.isBeforeInTranslationUnit(use->getLocation(), proxy_.function->getLocation()))
        fail(use->getLocation(),
             "'" + proxy_.function->getNameAsString() +
                 "' is used before its 'proxy'; move the pragma to an earlier declaration");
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
                  "'proxy' must be followed by the declaration of one function");
    } else if (!program.proxies.find(previous)) {
      Signature(program, program.proxies.functions.emplace_back(Proxy{previous, function, directive})).read();
    }
  }
}

bool hasUnseenCalls(const Effects &effects) {
  return llvm::any_of(effects.obstacles, [](const Obstacle &one) {
    return one.kind == Obstacle::Unseen || one.kind == Obstacle::Opaque;
  });
}

/// Follows the last statement that may call into blocks, branches, and functions that nothing else calls.
class LastCalls {
public:
  LastCalls(Program &program, unsigned loop, bool seesAllCallers)
      : program_(program), loop_(loop), seesAllCallers_(seesAllCallers) {}

  void search(const Stmt *code, const FunctionDecl *function) {
    // The text of a template stands for instantiations that may call differently.
    if (!code || function->isTemplateInstantiation() || program_.pragmas.directiveAt(code)) return;
    if (const auto *block = dyn_cast<CompoundStmt>(code)) return searchBlock(*block, function);
    if (const auto *branch = dyn_cast<IfStmt>(code)) {
      if (branch->getInit() || branch->getConditionVariable()) return;
      for (const Stmt *arm : {branch->getThen(), branch->getElse()}) search(arm, function);
      return;
    }
    std::vector<const Stmt *> calling;
    if (!isa<DeclStmt, ReturnStmt, CastExpr, ParenExpr, BinaryOperator, CallExpr>(code)) return;
    for (const Stmt *child : code->children())
      if (child && mayCall(child, function)) calling.push_back(child);
    const auto *call = dyn_cast<CallExpr>(code);
    if (!call && calling.size() == 1) search(calling[0], function);
    if (const FunctionDecl *callee = call && calling.empty() ? onlyCallerOf(*call) : nullptr)
      search(callee->getBody(), callee);
  }

private:
  template <class Run> bool mayCall(const FunctionDecl *function, Run run) const {
    Interpreter interpreter(program_, function, Interpreter::Iteration);
    run(interpreter);
    return interpreter.effects().proxied || hasUnseenCalls(interpreter.effects());
  }

  bool mayCall(const Stmt *code, const FunctionDecl *function) const {
    return mayCall(function, [&](Interpreter &interpreter) { interpreter.runIteration(code); });
  }

  bool destructorMayCall(const Stmt *code, const FunctionDecl *function) const {
    const auto *declarations = dyn_cast<DeclStmt>(code->stripLabelLikeStatements());
    return declarations && mayCall(function, [&](Interpreter &interpreter) {
             for (const Decl *decl : declarations->decls())
               if (const auto *variable = dyn_cast<VarDecl>(decl))
                 interpreter.destroy(Sym::atom(Sym::Settled, "", nullptr, 0, true),
                                     variable->getType().getNonReferenceType(), variable->getInit());
           });
  }

  /// The definition that this call alone enters, or null.
  const FunctionDecl *onlyCallerOf(const CallExpr &call) const {
    const FunctionDecl *callee = call.getDirectCallee() ? call.getDirectCallee()->getDefinition() : nullptr;
    const bool ordinary = callee && !isa<CXXMethodDecl>(callee) && !isSystem(callee) &&
                          !callee->isConstexpr() && !program_.proxies.find(callee);
    return ordinary && seesAllCallers_ && program_.namesOf(callee).size() == 1 ? callee : nullptr;
  }

  void searchBlock(const CompoundStmt &block, const FunctionDecl *function) {
    if (llvm::any_of(block.body(), [&](const Stmt *one) { return destructorMayCall(one, function); })) return;
    for (const Stmt *statement : llvm::reverse(block.body())) {
      if (!mayCall(statement, function)) continue;
      if (statement != block.body_back()) program_.proxies.lastCalls.push_back({statement, loop_});
      return search(statement, function);
    }
  }

  Program &program_;
  unsigned loop_;
  bool seesAllCallers_;
};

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

Value Interpreter::callProxy(const Call &call, const Proxy &proxy) {
  effects_.external = effects_.proxied = true;
  const std::size_t accesses = effects_.accesses.size();
  for (std::size_t k = 0; k < std::min(call.arguments.size(), proxy.parameters.size()); k++)
    if (proxy.parameters[k] == Proxy::String) passToLibrary(call, k, "s");
  inlineCall({proxy.marker, std::nullopt, call.arguments, call.source});
  for (Access &access : llvm::drop_begin(effects_.accesses, accesses)) {
    access.source = blame(call.source);
    // Unlike a loop's own clause, this one does not say that iterations write different places.
    access.declared = false;
  }
  return resultOf(call, heap());
}

std::string planProxiedCalls(const Interpreter &iteration, const Directive &directive) {
  Program &program = iteration.program();
  const bool unseen = hasUnseenCalls(iteration.effects());
  // Threads cannot make proxied calls, and would have nothing to share in a chunk of one iteration.
  if (!iteration.effects().proxied && (!unseen || program.pragmas.isThreaded(directive.body))) return "";
  // A recursive function runs the same loop again, serially, in the middle of an iteration.
  if (!iteration.effects().proxied || iteration.callees().contains(iteration.function())) return "proxy 0";
  const unsigned loop =
      (llvm::djbHash(directive.location.printToString(program.context.getSourceManager())) >> 1) | 1;
  LastCalls last(program, loop, !unseen);
  if (const auto *counted = dyn_cast<ForStmt>(directive.body))
    last.search(counted->getBody(), iteration.function());
  if (const auto *range = dyn_cast<CXXForRangeStmt>(directive.body))
    last.search(range->getBody(), iteration.function());
  return "proxy " + std::to_string(loop);
}

} // namespace hpdl
