#include "effects/Speculation.h"

#include "basic/Types.h"
#include "effects/Expressions.h"

using namespace clang;

namespace hpdlc {

bool onlyReads(Machine &m, const Expr *expression) {
  const EffectLog::Mark mark = m.log.mark();
  const std::map<Cell, int> writes = m.store.writes;
  valueOf(m, expression);
  const bool changesOwn = llvm::any_of(m.store.writes, [&](const auto &cell) {
    const auto before = writes.find(cell.first);
    return cell.first.base.tag() == m.frame().id &&
           m.frame().own.contains(static_cast<const Decl *>(cell.first.base.key())) &&
           (before == writes.end() || before->second != cell.second);
  });
  return !changesOwn && !m.log.externalSince(mark) &&
         llvm::all_of(m.log.accessesSince(mark), [](const Access &one) { return one.kind == Access::Read; });
}

bool mayRepeat(Machine &m, const Expr *target, const Expr *candidate) {
  if (!target->HasSideEffects(m.context) && !candidate->HasSideEffects(m.context)) return true;
  const Machine::Snapshot before = m.snapshot();
  const bool harmless = onlyReads(m, target) && onlyReads(m, candidate);
  m.restore(before);
  return harmless;
}

bool mayFail(const Machine &m, const Stmt *code) {
  const ASTContext &context = m.frames.back().function->getASTContext();
  if (const auto *call = dyn_cast_or_null<CallExpr>(code)) {
    const FunctionDecl *callee = call->getDirectCallee();
    if (!isa<CXXOperatorCallExpr, CXXMemberCallExpr>(call) && m.program.namesErrno()) return true;
    if (!(callee && isSystem(callee)) && m.log.effects().mayDerail) return true;
  }
  if (const auto *binary = dyn_cast_or_null<BinaryOperator>(code);
      binary && (binary->getOpcode() == BO_Div || binary->getOpcode() == BO_Rem) &&
      binary->getType()->isIntegerType() && !binary->getRHS()->isIntegerConstantExpr(context))
    return true;
  return code && llvm::any_of(code->children(), [&](const Stmt *part) { return mayFail(m, part); });
}

bool mayStray(const Machine &m, const EffectLog::Mark &since) {
  const ArrayRef<Access> all = m.log.effects().accesses;
  return llvm::any_of(all.drop_front(since.accesses), [&](const Access &access) {
    const auto wasUsed = [&](const auto &uses) {
      return llvm::any_of(all.take_front(since.accesses), [&](const Access &earlier) {
        return !earlier.partial && uses(earlier) && llvm::all_of(earlier.path, [&](Sym condition) {
          return llvm::is_contained(access.path, condition);
        });
      });
    };
    bool strays =
        !access.base.invariant() && !wasUsed([&](const Access &one) { return one.base == access.base; });
    access.offset.forEachAtom([&](Sym atom) {
      strays =
          strays || ((atom.kind() == Sym::Load || atom.kind() == Sym::Unknown) && atom.has(Sym::Uncertain) &&
                     !wasUsed([&](const Access &one) { return one.offset.mentions(atom); }));
    });
    return strays;
  });
}

} // namespace hpdlc
