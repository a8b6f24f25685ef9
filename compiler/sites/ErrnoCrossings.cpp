#include "sites/ErrnoCrossings.h"

#include "basic/Types.h"
#include "sites/ErrnoReads.h"
#include "sites/Leading.h"

using namespace clang;

namespace hpdlc {
namespace {

bool anyPart(const Stmt *code, llvm::function_ref<bool(const Stmt *)> test) {
  return code && (test(code) ||
                  llvm::any_of(code->children(), [&](const Stmt *part) { return anyPart(part, test); }));
}

bool clearsErrno(const Stmt *code) {
  if (!setsErrno(code)) return false;
  const auto *literal = dyn_cast<IntegerLiteral>(cast<BinaryOperator>(code)->getRHS()->IgnoreParenImpCasts());
  return literal && literal->getValue() == 0;
}

bool describesError(const Stmt *code) {
  const auto *call = dyn_cast<CallExpr>(code);
  return call && call->getDirectCallee() && nameOf(call->getDirectCallee()).starts_with("strerror");
}

/// Finds a look at errno that comes after neither `errno = 0;` nor the test of a call. A call that has failed
/// has set errno, and after one that has not, C leaves its value open.
class BareLooks {
public:
  BareLooks(const FunctionDecl &remote, Linkage &linkage) : remote_(&remote), linkage_(linkage) {}
  /// Neither of those counts in code that makes a served call. A shared `construct` may take the place of
  /// that call. Looks inside it do not count then, nor do messages, which nearly always follow a failure.
  BareLooks(llvm::function_ref<bool(const Stmt *)> makesServedCall, Linkage &linkage,
            const Stmt *construct = nullptr)
      : makesServedCall_(makesServedCall), linkage_(linkage), construct_(construct) {}

  bool areAfterServedCall(const Stmt *body) {
    const auto first = llvm::find_if(body->children(), makesServedCall_);
    return std::any_of(first, body->child_end(), [&](const Stmt *part) { return areIn(part, body); });
  }

  bool areIn(const FunctionDecl *function) {
    return function && !isOfLibrary(function) && seen_.insert(function).second &&
           areIn(function->getBody(), function->getBody());
  }

private:
  const FunctionDecl *calleeOf(const Stmt *code) const {
    const auto *call = dyn_cast<CallExpr>(code);
    const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
    return callee ? linkage_.definitionOf(callee)->getDefinition() : nullptr;
  }

  bool makesCall(const Stmt *code) const {
    return anyPart(code, [&](const Stmt *part) {
      const auto *call = dyn_cast<CallExpr>(part);
      const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
      return call && (!remote_ || calleeOf(call) != remote_) &&
             !(callee && nameOf(callee) == "__errno_location");
    });
  }

  bool holdsResult(const Stmt *code, const Stmt *body) const {
    const auto *name = dyn_cast<DeclRefExpr>(code);
    const auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    const auto setsIt = [&](const Stmt *part) {
      const auto *assignment = dyn_cast<BinaryOperator>(part);
      const auto *target = assignment && assignment->isAssignmentOp()
                               ? dyn_cast<DeclRefExpr>(assignment->getLHS()->IgnoreParens())
                               : nullptr;
      return target && target->getDecl() == variable && makesCall(assignment->getRHS());
    };
    return variable && (makesCall(variable->getInit()) || anyPart(body, setsIt));
  }

  /// Whether the parts of the code after this one depend on how a call has gone.
  bool testsCall(const Stmt *code, const Stmt *part, const Stmt *body) const {
    const auto *binary = dyn_cast<BinaryOperator>(code);
    const auto *choice = dyn_cast<IfStmt>(code);
    const bool isTest = choice   ? part == choice->getCond()
                        : binary ? binary->isLogicalOp()
                                 : isa<ConditionalOperator, WhileStmt, SwitchStmt>(code);
    return isTest &&
           (makesCall(part) || anyPart(part, [&](const Stmt *one) { return holdsResult(one, body); }));
  }

  bool areIn(const Stmt *code, const Stmt *body) {
    if (!code || isa<CXXCatchStmt>(code)) return false;
    if (const auto *assignment = dyn_cast<BinaryOperator>(code);
        assignment && assignment->getOpcode() == BO_Assign && isErrno(assignment->getLHS()->IgnoreParens()))
      return areIn(assignment->getRHS(), body);
    if (construct_ && (code == construct_ || describesError(code))) return false;
    if (isErrno(code) || (!construct_ && printsErrno(code)) || areIn(calleeOf(code))) return true;
    if (makesServedCall_ && makesServedCall_(code))
      return llvm::any_of(code->children(), [&](const Stmt *part) { return areIn(part, body); });
    bool isAfterTest = false;
    for (const Stmt *part : code->children()) {
      if (!part) continue;
      // Failures jump to a label.
      if (clearsErrno(part) || isa<LabelStmt>(part)) return false;
      if (!isAfterTest && areIn(part, body)) return true;
      if (testsCall(code, part, body)) return false;
      // As in `if (file) return file; perror(name);`.
      const auto *choice = dyn_cast<IfStmt>(part);
      isAfterTest = choice && testsCall(choice, choice->getCond(), body) &&
                    anyPart(choice->getThen(), llvm::IsaPred<ReturnStmt, BreakStmt, ContinueStmt>);
    }
    return false;
  }

  const FunctionDecl *remote_ = nullptr;
  llvm::function_ref<bool(const Stmt *)> makesServedCall_;
  Linkage &linkage_;
  const Stmt *construct_ = nullptr;
  llvm::DenseSet<const FunctionDecl *> seen_;
};

bool looksAfter(BareLooks looks, const Linkage &linkage) {
  return llvm::any_of(linkage.units, [&](const Program &unit) {
    return llvm::any_of(unit.functions(),
                        [&](const FunctionDecl *one) { return looks.areAfterServedCall(one->getBody()); });
  });
}

} // namespace

bool readsErrnoAfter(llvm::function_ref<bool(const Stmt *)> makesServedCall, Linkage &linkage) {
  return looksAfter({makesServedCall, linkage}, linkage);
}

bool mayLoseErrno(const Interpreter &interpreter, const Stmt *construct, const FunctionDecl *function) {
  const Effects &effects = interpreter.effects();
  if (!isErrnoNamed(interpreter) || !needsOldErrno(interpreter, construct) ||
      !(effects.hasUnknownCode() || effects.proxied || maySetErrno(interpreter, construct)))
    return false;
  Linkage &linkage = interpreter.program().linkage;
  const Leading callers(linkage, [&](const FunctionDecl &callee) {
    return linkage.definitionOf(&callee)->getCanonicalDecl() == function->getCanonicalDecl();
  });
  const auto runsIt = [&](const Stmt *code) {
    return anyPart(code, [&](const Stmt *part) { return part == construct; }) || callers.firstIn(code).call;
  };
  return looksAfter({runsIt, linkage, construct}, linkage);
}

bool errnoCrossesCall(const FunctionDecl &function, const Reach &reach, Linkage &linkage) {
  BareLooks looks(function, linkage);
  if (looks.areIn(&function)) return true;
  if (llvm::none_of(reach.functions,
                    [](const auto &one) { return anyPart(one.first->getBody(), clearsErrno); }))
    return false;
  for (const Program &unit : linkage.units)
    for (const auto &[call, caller] : unit.calls())
      if (const FunctionDecl *callee = call->getDirectCallee();
          callee && linkage.definitionOf(callee)->getDefinition() == &function && looks.areIn(caller))
        return true;
  return false;
}

} // namespace hpdlc
