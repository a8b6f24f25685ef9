// Atomic operations whose results are not used. Those are updates, as under `omp atomic`.
#include "basic/AnyClang.h"
#include "effects/Accesses.h"
#include "effects/Accumulations.h"
#include "effects/Expressions.h"
#include "effects/Updates.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace hpdlc {

namespace {

struct Operation {
  std::string name;
  /// The number, or a pointer to it.
  const Expr *target = nullptr;
  QualType type;
  std::vector<const Expr *> operands;
};

std::optional<ir::Rule> ruleNamed(StringRef name) {
  static const llvm::Regex fetches("^(__sync_|__atomic_|__c11_atomic_)?"
                                   "(fetch_(and_)?([a-z]+)|([a-z]+)(_and)?_fetch)(_[0-9]+)?$");
  SmallVector<StringRef, 8> parts;
  if (fetches.match(name, &parts)) name = parts[4].empty() ? parts[5] : parts[4];
  name.consume_front("operator");
  if (llvm::is_contained({"add", "sub", "++", "--", "+=", "-="}, name)) return ir::Rule::Sum;
  return llvm::StringSwitch<std::optional<ir::Rule>>(name)
      .Cases("and", "&=", ir::Rule::And)
      .Cases("or", "|=", ir::Rule::Or)
      .Cases("xor", "^=", ir::Rule::Xor)
      .Default(std::nullopt);
}

/// Null unless it has one of C's `_Atomic` types.
QualType valueTypeOf(const Expr *target) {
  const auto *atomic = target->getType()->getAs<AtomicType>();
  return atomic ? atomic->getValueType() : QualType();
}

std::optional<Operation> operationIn(const Expr *statement) {
  if (const auto *cast = dyn_cast<CastExpr>(statement); cast && cast->getCastKind() == CK_ToVoid)
    return operationIn(cast->getSubExpr()->IgnoreParens());
  if (const auto *step = dyn_cast<UnaryOperator>(statement))
    return Operation{UnaryOperator::getOpcodeStr(step->getOpcode()).str(),
                     step->getSubExpr(),
                     valueTypeOf(step->getSubExpr()),
                     {}};
  // An integer would round a real sum at each step.
  if (const auto *sum = dyn_cast<CompoundAssignOperator>(statement);
      sum && sum->getRHS()->getType()->isIntegerType() == sum->getType()->isIntegerType())
    return Operation{sum->getOpcodeStr().str(), sum->getLHS(), valueTypeOf(sum->getLHS()), {sum->getRHS()}};
  if (const auto *atomic = dyn_cast<AtomicExpr>(statement); atomic && atomic->getNumSubExprs() == 3)
    return Operation{atomic->getOpAsString().str(),
                     atomic->getPtr(),
                     atomic->getValueType(),
                     {atomic->getVal1(), atomic->getOrder()}};
  const auto *call = dyn_cast<CallExpr>(statement);
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  if (!callee) return std::nullopt;
  Operation found{callee->getNameAsString(), nullptr, {}, {call->arg_begin(), call->arg_end()}};
  if (const auto *member = dyn_cast<CXXMemberCallExpr>(call))
    found.operands.insert(found.operands.begin(), member->getImplicitObjectArgument());
  if (found.operands.empty()) return std::nullopt;
  found.target = found.operands.front();
  found.operands.erase(found.operands.begin());
  if (const auto *method = dyn_cast<CXXMethodDecl>(callee)) {
    const QualType owner = declaredType(method->getParent());
    if (!llvm::is_contained({"atomic", "__atomic_base", "__atomic_float"}, standardName(owner)))
      return std::nullopt;
    found.type = templateArgument(owner, 0);
  } else if (callee->getBuiltinID() != 0 && StringRef(found.name).starts_with("__sync_")) {
    found.type = found.target->getType()->getPointeeType();
  }
  return found;
}

} // namespace

bool runAtomic(Machine &m, const Expr *statement) {
  const auto found = m.options.findsUpdates ? operationIn(statement) : std::nullopt;
  if (!found || found->type.isNull() || !found->type->isArithmeticType() || found->type->isBooleanType())
    return false;
  const std::optional<ir::Rule> rule = ruleNamed(found->name);
  if (!rule) return false;
  const Machine::Snapshot before = m.snapshot();
  const Value target = evaluate(m, found->target);
  if (!needsUpdate(m, target)) {
    m.restore(before);
    return false;
  }
  for (const Expr *operand : found->operands) valueOf(m, operand);
  const llvm::SaveAndRestore exclusive(m.exclusive, std::optional(OpenMpBlock::Locked));
  update(m, {target, found->type.getUnqualifiedType()}, rule, false, found->target);
  return true;
}

} // namespace hpdlc
