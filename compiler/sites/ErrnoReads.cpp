#include "sites/ErrnoReads.h"

#include "basic/Types.h"
#include "program/Linkage.h"

#include <clang/Basic/Builtins.h>

#include <llvm/ADT/StringExtras.h>

using namespace clang;

namespace hpdlc {

bool isErrno(const Stmt *code) {
  const auto *object = dyn_cast<UnaryOperator>(code);
  const auto *call = object ? dyn_cast<CallExpr>(object->getSubExpr()->IgnoreParenImpCasts()) : nullptr;
  return call && call->getDirectCallee() && nameOf(call->getDirectCallee()) == "__errno_location";
}

bool setsErrno(const Stmt *statement) {
  const auto *assignment = dyn_cast<BinaryOperator>(statement);
  return assignment && assignment->getOpcode() == BO_Assign && isErrno(assignment->getLHS()->IgnoreParens());
}

static bool formatsErrno(const Stmt *code) {
  const auto *format = dyn_cast<StringLiteral>(code);
  return format && format->getCharByteWidth() == 1 &&
         llvm::any_of(llvm::drop_begin(llvm::split(format->getString(), '%')),
                      [](StringRef rest) { return rest.ltrim("0123456789$#-.*").starts_with('m'); });
}

/// The format of a call of printf or its like, if that is not written in the call; or null.
static const Expr *distantFormat(const Stmt *code) {
  const auto *call = dyn_cast<CallExpr>(code);
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  if (!callee || !isSystem(callee) || !nameOf(callee).contains("printf")) return nullptr;
  const unsigned position = callee->getNumParams() - (callee->isVariadic() ? 1 : 2);
  const Expr *format =
      position < call->getNumArgs() ? call->getArg(position)->IgnoreParenImpCasts() : nullptr;
  return isa_and_nonnull<StringLiteral>(format) ? nullptr : format;
}

bool printsErrno(const Stmt *code) {
  if (formatsErrno(code)) return true;
  // It may have been built to do so. What a parameter holds is written at the callers.
  if (const Expr *format = distantFormat(code))
    return !isa<DeclRefExpr>(format) || !isa<ParmVarDecl>(cast<DeclRefExpr>(format)->getDecl());
  const auto *call = dyn_cast<CallExpr>(code);
  return call && call->getDirectCallee() &&
         llvm::is_contained({"perror", "err", "warn", "error"}, nameOf(call->getDirectCallee()));
}

static bool readsOld(const Stmt *code) {
  if (!code) return false;
  if (setsErrno(code)) return readsOld(cast<BinaryOperator>(code)->getRHS());
  if (isErrno(code) || printsErrno(code) || distantFormat(code)) return true;
  const bool isStraight =
      isa<CompoundStmt>(code) && llvm::none_of(code->children(), llvm::IsaPred<LabelStmt, SwitchCase>);
  for (const Stmt *child : code->children()) {
    if (readsOld(child)) return true;
    if (isStraight && setsErrno(child)) return false;
  }
  return false;
}

static bool mentionsErrno(const Stmt *code) {
  return code && (isErrno(code) || llvm::any_of(code->children(), mentionsErrno));
}

static bool isLoadOfErrno(const Stmt *code) {
  const auto *load = dyn_cast<ImplicitCastExpr>(code);
  return load && load->getCastKind() == CK_LValueToRValue && isErrno(load->getSubExpr()->IgnoreParens());
}

static bool mayChangeErrno(const Stmt *code) {
  return code && !isLoadOfErrno(code) && (isErrno(code) || llvm::any_of(code->children(), mayChangeErrno));
}

/// Whether the code does anything with errno but to load and to assign it, such as to bind a reference, or to
/// keep a format that prints it.
static bool pointsToErrno(const Stmt *code) {
  if (!code) return false;
  if (isErrno(code) || formatsErrno(code)) return true;
  if (const auto *call = dyn_cast<CallExpr>(code);
      call && call->getDirectCallee() && isSystem(call->getDirectCallee()))
    return llvm::any_of(call->children(), [](const Stmt *part) {
      return !formatsErrno(cast<Expr>(part)->IgnoreParenImpCasts()) && pointsToErrno(part);
    });
  if (isLoadOfErrno(code)) return false;
  const auto *assignment = dyn_cast<BinaryOperator>(code);
  if (assignment && assignment->isAssignmentOp() && isErrno(assignment->getLHS()->IgnoreParens()))
    return pointsToErrno(assignment->getRHS());
  return llvm::any_of(code->children(), pointsToErrno);
}

static bool pointsToErrnoIn(const Decl *decl) {
  if (isSystem(decl)) return false;
  if (const auto *variable = dyn_cast<VarDecl>(decl)) return pointsToErrno(variable->getInit());
  if (const auto *field = dyn_cast<FieldDecl>(decl)) return pointsToErrno(field->getInClassInitializer());
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(decl))
    return llvm::any_of(constructor->inits(), [](const auto *one) { return pointsToErrno(one->getInit()); });
  return isa<NamespaceDecl, LinkageSpecDecl, RecordDecl>(decl) &&
         llvm::any_of(cast<DeclContext>(decl)->decls(), pointsToErrnoIn);
}

static bool keepsAddress(Program &unit) {
  struct Known : std::optional<bool> {};
  std::optional<bool> &known = unit.findings<Known>();
  const auto keeps = [](const FunctionDecl *one) { return !isSystem(one) && pointsToErrno(one->getBody()); };
  if (!known)
    known =
        unit.namesErrno() && (llvm::any_of(unit.functions(), keeps) ||
                              llvm::any_of(unit.context.getTranslationUnitDecl()->decls(), pointsToErrnoIn));
  return *known;
}

/// Formats are strings, and numbers of other types cannot lie in errno.
static bool mayUseKeptAddress(const Effects &effects) {
  return effects.usesErrno || effects.external() || effects.readsAnything || !effects.obstacles.empty() ||
         llvm::any_of(effects.accesses, [](const Access &one) {
           return one.type.isNone() || one.width == 1 ||
                  (one.base.kind() != Sym::Variable && !one.type.isFloating());
         });
}

bool isErrnoNamed(const Interpreter &interpreter) {
  return llvm::any_of(interpreter.program().linkage.units, std::mem_fn(&Program::namesErrno));
}

/// Whether the code itself calls a library function, other than those that certainly leave errno alone.
static bool callsSetter(const Stmt *code, const Program &program) {
  static constexpr StringRef harmless[] = {"min",
                                           "max",
                                           "abs",
                                           "fabs",
                                           "fmin",
                                           "fmax",
                                           "size",
                                           "data",
                                           "move",
                                           "memcpy",
                                           "memmove",
                                           "memset",
                                           "__errno_location"};
  if (const auto *call = dyn_cast_or_null<CallExpr>(code)) {
    const FunctionDecl *callee = call->getDirectCallee();
    if (!callee) return true;
    const FunctionDecl *definition = program.linkage.definitionOf(callee);
    const unsigned builtin = callee->getBuiltinID();
    const bool isOwn = definition && definition->hasBody() && !isSystem(definition);
    if (!isOwn && !(builtin && program.context.BuiltinInfo.isConst(builtin)) &&
        !(isSystem(callee) &&
          (callee->getOverloadedOperator() == OO_Subscript || llvm::is_contained(harmless, nameOf(callee)))))
      return true;
  }
  return code &&
         llvm::any_of(code->children(), [&](const Stmt *child) { return callsSetter(child, program); });
}

bool maySetErrno(const Interpreter &interpreter, const Stmt *body) {
  const auto sets = [&](const Stmt *code) {
    return mayChangeErrno(code) || callsSetter(code, interpreter.program());
  };
  return sets(body) || llvm::any_of(interpreter.callees(), [&](const FunctionDecl *callee) {
           return !isSystem(callee) && sets(callee->getBody());
         });
}

bool namesErrno(Interpreter &&interpreter, const Stmt *loop) {
  if (!isErrnoNamed(interpreter)) return false;
  interpreter.run(loop);
  return interpreter.effects().usesErrno;
}

bool needsOldErrno(const Interpreter &interpreter, const Stmt *body) {
  const Effects &effects = interpreter.effects();
  return effects.hasUnknownCode() || effects.proxied || mayReadOldErrno(interpreter, body);
}

bool mayReadOldErrno(const Interpreter &interpreter, const Stmt *body) {
  if (llvm::any_of(interpreter.program().linkage.units, keepsAddress) &&
      mayUseKeptAddress(interpreter.effects()))
    return true;
  if (!interpreter.effects().usesErrno) return false;
  std::vector<const Stmt *> bodies{body};
  for (const FunctionDecl *callee : interpreter.callees()) bodies.push_back(callee->getBody());
  // With no mention, it is a library that looks.
  return llvm::none_of(bodies, mentionsErrno) || llvm::any_of(bodies, readsOld);
}

} // namespace hpdlc
