#include "sites/Restored.h"

#include "basic/Types.h"
#include "dependence/Flow.h"
#include "sites/Clauses.h"
#include "sites/OpenMpLoop.h"
#include "sites/Steering.h"

using namespace clang;

namespace hpdlc {

static bool storesConstant(const Access &write, const Directive &directive, const ASTContext &context) {
  if (write.kind != Access::Write) return false;
  if (write.stored) return write.stored->constant().has_value();
  const Stmt *statement = Tree(directive.body).parentOf(write.source);
  const auto assignment = statement ? assignmentIn(statement) : std::nullopt;
  return assignment && assignment->kind == BO_Assign && assignment->value->isEvaluatable(context);
}

bool addRestored(Restored &restored, const Interpreter &interpreter, const Directive &directive,
                 const Refusal &refusal) {
  const Effects &effects = interpreter.effects();
  const ASTContext &context = interpreter.program().context;
  if (!directive.openMp || directive.openMp->asserted || !refusal.culprit || effects.external() ||
      effects.thrower() || effects.proxied || isChecked(context))
    return false;
  const auto blamed = std::ranges::find(effects.accesses, refusal.culprit, &Access::source);
  if (blamed == effects.accesses.end() || !blamed->base.invariant() ||
      !mayBePerThread(interpreter, *directive.openMp, {.base = blamed->base}))
    return false;
  std::vector<const LambdaExpr *> unused;
  const Access *last = nullptr;
  for (const Access &access : effects.accesses) {
    if (access.base != blamed->base || access.kind == Access::Read) continue;
    if (access.cannotTravel || access.amidPointers || access.resize) return false;
    last = &access;
  }
  const VarDecl *variable = interpreter.names().variableAt(blamed->base);
  const bool isScalar = variable && !isAggregate(variable->getType());
  const auto isSteered = [&](const Access &other) {
    return other.kind != Access::Read && other.base != blamed->base &&
           llvm::any_of(cellsThatSteer(other), [&](Sym load) { return load.operands()[0] == blamed->base; });
  };
  if (!isScalar && llvm::any_of(effects.accesses, isSteered)) return false;
  return last && storesConstant(*last, directive, context) &&
         FootprintBuilder(interpreter, effects.accesses, unused).canName(last->base) &&
         restored.emplace(last->base, isScalar ? variable : nullptr).second;
}

std::vector<Role> takeRestored(const Restored &restored, std::vector<Access> &accesses) {
  std::vector<Role> roles;
  for (const Access &access : accesses)
    if (access.kind != Access::Read && restored.contains(access.base))
      roles.push_back({.kind = Role::Private, .access = access, .readModifyWrite = true, .mayMeet = true});
  std::erase_if(accesses, [&](const Access &access) { return restored.contains(access.base); });
  return roles;
}

} // namespace hpdlc
