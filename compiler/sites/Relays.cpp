#include "sites/Relays.h"

#include "basic/Types.h"
#include "dependence/Temporaries.h"
#include "directives/LoopForm.h"
#include "sites/Clauses.h"
#include "sites/LoopNest.h"
#include "sites/Policies.h"

#include <clang/AST/Attr.h>

using namespace clang;

namespace hpdlc {
namespace {

constexpr Options onAnyRank{.entersDirectiveFunctions = false};

bool isBreak(const Obstacle &obstacle) {
  return obstacle.kind == Obstacle::Jump && obstacle.cause.words[0] == "break";
}

/// Whether one rank may run the code in place of all, given the variables that it changes.
bool onlyComputes(const Effects &effects) {
  return !effects.external() && !effects.readsAnything && !effects.needsClosedData && !effects.thrower() &&
         !effects.rarelyThrows && !effects.usesErrno && !effects.directiveCalls && !effects.proxied &&
         !effects.asksThread && effects.printings.empty() && llvm::all_of(effects.obstacles, isBreak);
}

/// Whether the code may look at what is one process's own: a clock, a flag that a signal's handler sets, or
/// the address of something in a library.
bool dependsOnProcess(const Stmt *code) {
  const auto *value = dyn_cast_or_null<Expr>(code);
  if (value && (value->getType().isVolatileQualified() || value->getType()->isAtomicType())) return true;
  if (const auto *cast = dyn_cast_or_null<CastExpr>(code);
      cast && cast->getCastKind() == CK_PointerToIntegral)
    return true;
  // The bytes of a pointer may also be copied into a number.
  if (const auto *unary = dyn_cast_or_null<UnaryOperator>(code);
      unary && unary->getOpcode() == UO_AddrOf && unary->getSubExpr()->getType()->isPointerType())
    return true;
  const auto *call = dyn_cast_or_null<CallExpr>(code);
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  if (callee && nameOf(callee) == "bit_cast" && call->getNumArgs() == 1 &&
      call->getArg(0)->getType()->isPointerType())
    return true;
  if (callee && isSystem(callee) && !callee->getBuiltinID() && !callee->isInlined() &&
      !callee->isTemplateInstantiation() && !callee->hasAttr<ConstAttr>() && !callee->hasAttr<PureAttr>())
    return true;
  return code && llvm::any_of(code->children(), dependsOnProcess);
}

/// Nothing that a footprint or the loop's header loads through a pointer can be such a variable.
const VarDecl *changeableAt(const Interpreter &interpreter, const Access &write) {
  if (const VarDecl *scalar = localScalar(interpreter, write.base)) return scalar;
  const VarDecl *variable = interpreter.names().variableAt(write.base);
  return variable && variable->getType()->isRealFloatingType() && write.isCell() && !write.altersLoads() &&
                 !variable->getType().isVolatileQualified()
             ? variable
             : nullptr;
}

class Relay {
public:
  Relay(Scope &scope, const Directive &implied)
      : scope_(scope), implied_(implied), interpreter_(scope.interpreter(onAnyRank)),
        nest_(scope, interpreter_, implied) {}

  /// Runs an iteration in which `changed` may hold anything. Returns whether the loop may be a relay.
  bool run(const std::vector<const VarDecl *> &changed) {
    if (nest_.enter(1)) return false;
    for (const VarDecl *variable : changed)
      interpreter_.assign(variable,
                          variable->getType()->isPointerType() ? Sym::unknownPointer() : Sym::unknown());
    nest_.runIteration();
    // To hide a constant count from the optimiser would cost a short loop more than it can gain.
    const std::int64_t shortest = interpreter_.effects().repeats ? 16 : 1024;
    if (nest_.loops[0].count.constant().value_or(shortest) < shortest) return false;
    const auto looksAtProcess = [](const FunctionDecl *callee) {
      return !isSystem(callee) && dependsOnProcess(callee->getBody());
    };
    if (dependsOnProcess(implied_.body) || llvm::any_of(interpreter_.callees(), looksAtProcess)) return false;
    const auto isFixed = [&](Sym base) {
      return base == nest_.variables[0] ||
             llvm::any_of(nest_.fixed, [&](const Access &read) { return read.base == base; });
    };
    return onlyComputes(interpreter_.effects()) && localScalar(interpreter_, nest_.variables[0]) &&
           llvm::all_of(interpreter_.effects().accesses, [&](const Access &one) {
             return one.kind == Access::Read || (changeableAt(interpreter_, one) && !isFixed(one.base));
           });
  }

  std::vector<const VarDecl *> changed() const {
    llvm::SetVector<const VarDecl *> variables;
    for (const Access &access : interpreter_.effects().accesses)
      if (access.kind != Access::Read) variables.insert(changeableAt(interpreter_, access));
    return {variables.begin(), variables.end()};
  }

  /// The loop as a whole may have bounds for such a subscript, as a search for a pivot has.
  bool subscriptsWith(const std::vector<const VarDecl *> &variables) const {
    bool found = false;
    for (const Access &access : interpreter_.effects().accesses)
      access.address().forEachAtom([&](Sym atom) {
        found |= atom.kind() == Sym::Input && interpreter_.names().isNamed(atom) &&
                 llvm::is_contained(variables, interpreter_.names().rootOf(atom).variable);
      });
    return found;
  }

  bool isUnneeded(const VarDecl *variable) {
    const std::vector<Access> &accesses = interpreter_.effects().accesses;
    const Sym base = interpreter_.addressOf(variable).sym;
    return localScalar(interpreter_, base) && isSetBeforeRead(accesses, base) &&
           !scope_.program.isLiveAfter(variable, implied_, scope_.function);
  }

  DirectiveSite describe(std::vector<const VarDecl *> carried) {
    DirectiveSite site{.directive = &implied_, .translated = true, .depth = 1};
    site.mayBreak = !interpreter_.effects().obstacles.empty();
    const auto &loop = cast<ForStmt>(*implied_.body);
    const auto form = std::get<CountedLoop>(countedLoop(loop, scope_.program.context));
    // The first iteration may break before a step that cannot be evaluated.
    const bool hasSafeStep = !form.step || isa<DeclRefExpr>(form.step->IgnoreParenImpCasts()) ||
                             form.step->isIntegerConstantExpr(scope_.program.context);
    if (site.mayBreak && (form.stepsInTest || !hasSafeStep)) return {};
    if (const auto *own = dyn_cast_or_null<DeclStmt>(loop.getInit());
        site.mayBreak && !(own && llvm::is_contained(own->decls(), form.variable)))
      carried.push_back(form.variable);

    std::vector<Access> reads = interpreter_.effects().accesses;
    std::erase_if(reads, [](const Access &one) { return one.kind != Access::Read; });
    FootprintBuilder builder(interpreter_, reads, scope_.pinned);
    builder.footprint().ordered = true;
    builder.addIndex(nest_.loops[0].index, nest_.starts[0], nest_.loops[0].step);
    for (const VarDecl *variable : carried)
      if (!carry(variable, builder)) return {};
    if (site.mayBreak) builder.addGeneratedTemporary(DirectiveSite::breakFlag);
    bool moves = false;
    for (Access &read : reads) {
      read.partial |= site.mayBreak;
      if (!builder.addRead(read)) return {};
      moves |= !builder.isAlwaysCurrent(read.base) && read.address().has(Sym::Distinct);
    }
    if (!moves || carried.empty()) return {};
    site.footprint = scope_.finish(builder, interpreter_, false);
    site.header = prepare(scope_, nest_.header);
    scope_.remark(implied_.location, "this plain loop is a relay, where it reads spread data: the ranks run "
                                     "their parts in turn, and hand on its variables");
    return site;
  }

private:
  bool carry(const VarDecl *variable, FootprintBuilder &builder) {
    Access write{.kind = Access::Write, .base = interpreter_.addressOf(variable).sym, .partial = true};
    const auto cannotTravel = [&](const Access &one) { return one.base == write.base && one.cannotTravel; };
    const auto size = interpreter_.sizeOf(variable->getType()).constant();
    if (!size || !builder.canName(write.base) || llvm::any_of(interpreter_.effects().accesses, cannotTravel))
      return false;
    write.width = *size;
    if (localScalar(interpreter_, write.base))
      builder.passByCopy(write.base, false);
    else
      write.type = llvm::find_if(interpreter_.effects().accesses, [&](const Access &one) {
                     return one.base == write.base && one.kind != Access::Read;
                   })->type;
    builder.add(ir::Verb::Scratch, write, {.uniform = true});
    return true;
  }

  Scope &scope_;
  const Directive &implied_;
  Interpreter interpreter_;
  LoopNest nest_;
};

} // namespace

Directive impliedBy(const Stmt &loop) {
  Directive implied;
  implied.kind = Directive::Independent;
  implied.location = loop.getBeginLoc();
  implied.body = &loop;
  return implied;
}

DirectiveSite analyseRelay(Scope &scope, const Directive &implied) {
  if (isChecked(scope.program.context)) return {};
  Relay first(scope, implied);
  if (!first.run({})) return {};
  // What the first iteration does not get to, a later one may.
  std::vector<const VarDecl *> changed = first.changed();
  if (first.subscriptsWith(changed)) return {};
  Relay any(scope, implied);
  if (!any.run(changed) ||
      !llvm::all_of(any.changed(), [&](auto *one) { return llvm::is_contained(changed, one); }))
    return {};
  std::erase_if(changed, [&](const VarDecl *one) { return first.isUnneeded(one); });
  return any.describe(std::move(changed));
}

} // namespace hpdlc
