#include "sites/Vectors.h"

#include "basic/Types.h"
#include "dependence/Temporaries.h"
#include "directives/LoopForm.h"
#include "sites/Clauses.h"

using namespace clang;

namespace hpdlc {
namespace {

/// `omp simd` gives each lane a copy of what has an address, which is slow if the loop stays scalar after
/// all.
bool isStraight(const Stmt *code) {
  if (!code) return true;
  const auto *call = dyn_cast<CallExpr>(code);
  if (isa<ForStmt, CXXForRangeStmt, WhileStmt, DoStmt, SwitchStmt, LabelStmt, GotoStmt, LambdaExpr, StmtExpr,
          MaterializeTemporaryExpr, CXXConstructExpr, CXXTryStmt>(code) ||
      (call && !call->getBuiltinCallee() && !isa<CXXOperatorCallExpr>(call)))
    return false;
  return llvm::all_of(code->children(), isStraight);
}

const ForStmt *loopAround(const Stmt *body, const Stmt *code) {
  if (const auto *loop = dyn_cast_or_null<ForStmt>(code); !code || (loop && loop->getBody() == body))
    return loop;
  for (const Stmt *child : code->children())
    if (const ForStmt *loop = loopAround(body, child)) return loop;
  return nullptr;
}

/// Whether no other base of this kind leads to the same memory.
bool isOwnArray(const Names &names, Sym base) {
  const VarDecl *variable =
      base.kind() == Sym::Variable || base.kind() == Sym::Input ? names.rootOf(base).variable : nullptr;
  return variable && (base.kind() == Sym::Variable || variable->getType().isRestrictQualified());
}

} // namespace

std::optional<std::int64_t> rateOf(const Access &access, Sym index) {
  const Sym offset = withoutWraps(access.offset), rate = offset.coefficientOf(index);
  if (offset.has(Sym::Uncertain | Sym::Inner) || (offset - rate * index).mentions(index) ||
      (rate != 0 && rate != access.width))
    return std::nullopt;
  return rate.constant();
}

bool fitsVectors(const Interpreter &interpreter, const Directive &directive, const LoopNest &nest,
                 const std::vector<Role> &roles) {
  const ASTContext &context = interpreter.program().context;
  const Effects &effects = interpreter.effects();
  const Iterations &inner = nest.loops.back();
  const ForStmt *loop = loopAround(nest.body, directive.body);
  if (!loop || !inner.count.constant() || inner.step != 1 || isChecked(context) || effects.external() ||
      !effects.obstacles.empty() || effects.readsAnything || !effects.searches.empty() ||
      !isStraight(nest.body))
    return false;
  const auto form = std::get<CountedLoop>(countedLoop(*loop, context));
  if (!isa_and_nonnull<UnaryOperator>(loop->getInc()) ||
      (form.comparison != BO_LT && form.comparison != BO_LE) || !form.variable->getType()->isBuiltinType() ||
      !localScalar(interpreter, nest.variables.back()))
    return false;

  std::map<Sym, Sym> written;
  for (const Role &role : roles) {
    const Access &write = role.access;
    // The compiler follows the variables that it keeps in registers by itself.
    if (localScalar(interpreter, write.base)) {
      if (role.kind == Role::With || (role.kind == Role::Reduce && !write.type.isInteger())) return false;
    } else if (role.kind != Role::Write ||
               withoutWraps(write.offset).coefficientOf(inner.index) != write.width) {
      return false;
    } else {
      written.emplace(write.base, write.offset);
    }
  }
  const bool allOwn =
      llvm::all_of(written, [&](const auto &one) { return isOwnArray(interpreter.names(), one.first); });
  return llvm::all_of(effects.accesses, [&](const Access &access) {
    if (localScalar(interpreter, access.base)) return true;
    if (!access.base.invariant() || !rateOf(access, inner.index)) return false;
    const auto write = written.find(access.base);
    if (write != written.end()) return access.offset == write->second && (written.size() == 1 || allOwn);
    return written.empty() || (allOwn && isOwnArray(interpreter.names(), access.base));
  });
}

} // namespace hpdlc
