// The interpreter's rule for a call whose body it does not know.
#include "basic/Types.h"
#include "effects/Calls.h"
#include "effects/Expressions.h"

using namespace clang;

namespace hpdlc {

static void clobber(Machine &m, Sym base, Member field = nullptr) {
  m.sequencing.note(m.state, base + Sym::unknown(), true);
  m.state.clobber(base, field);
}

/// Returns the bases that the call is given, or that lie behind them.
static std::set<Sym> forgetWhatIsReached(Machine &m, const Call &call, bool &mayReachMore) {
  std::vector<Sym> reached(m.store.history.exposed.begin(), m.store.history.exposed.end());
  if (call.object) reached.push_back(call.object->value.sym);
  for (const Argument &argument : call.arguments) reached.push_back(argument.value.sym);
  std::set<Sym> seen;
  while (!reached.empty()) {
    const Sym address = reached.back();
    reached.pop_back();
    address.forEachAtom([&](Sym base) {
      mayReachMore |= base.is(Sym::Handle) || base == Sym::unknownPointer();
      if (base.base() == 0 || !seen.insert(base).second || base.kind() != Sym::Local) return;
      mayReachMore |= m.store.history.exposed.insert(base).second && m.store.holdsPointers(base);
      for (const auto &[cell, entry] : m.state.entries)
        if (cell.base == base) reached.push_back(entry.value.sym);
      clobber(m, base);
      if (base != heap()) m.store.notePointersIn(base);
    });
  }
  return seen;
}

/// It may change what it can reach, or an earlier call could; and what the code has stored in variables that
/// others can name.
static void forgetWhatCallMayChange(Machine &m, const Call &call) {
  // The code may have left an address of its own where the call finds it.
  bool mayReachMore = llvm::any_of(m.log.effects().accesses, [](const Access &one) {
    return one.kind != Access::Read && one.cannotTravel;
  });
  const std::set<Sym> reached = forgetWhatIsReached(m, call, mayReachMore);
  for (const Frame &frame : m.frames)
    for (const Decl *decl : frame.own)
      if (const auto *variable = dyn_cast<VarDecl>(decl);
          mayReachMore && variable && isPlain(variable->getType()) && m.program.escapes(variable)) {
        const Sym base = Sym::atom(Sym::Local, "", decl, frame.id, true);
        m.store.history.exposed.insert(base);
        clobber(m, base);
      }
  for (const Access &access : m.log.effects().accesses) {
    const VarDecl *variable = m.names.variableAt(access.base);
    const bool isHidden = variable && variable->hasLocalStorage() &&
                          !variable->getType()->isReferenceType() && !m.program.escapes(variable);
    if (access.altersLoads() &&
        (access.declared || reached.contains(access.base) || (access.isCell() && !isHidden)))
      clobber(m, access.base, access.field);
  }
}

static std::vector<Exposed> exposedBy(Machine &m, const Call &call) {
  std::vector<Exposed> exposed;
  const auto expose = [&](const Argument &argument, QualType type) {
    const Sym base = argument.value.sym.base();
    if (base == 0 || type->isFunctionType() || (type.isConstant(m.context) && isSelfContained(type)) ||
        base.kind() == Sym::Settled)
      return;
    if (isOwn(argument.value) && (isPlain(type) || !m.store.holdsPointers(base))) return;
    const bool direct = m.frames.size() == 1 && argument.expression &&
                        !isa<CXXDefaultArgExpr>(argument.expression) &&
                        namesNothingOwn(m, argument.expression);
    exposed.push_back({argument.value.sym, type, direct ? argument.expression : nullptr});
  };
  const auto *method = dyn_cast_or_null<CXXMethodDecl>(call.callee);
  if (call.object)
    expose(*call.object, method && method->isConst() ? call.object->type.withConst() : call.object->type);
  for (const Argument &argument : call.arguments)
    if (argument.type->isPointerType() || argument.type->isReferenceType())
      expose(argument, argument.type->getPointeeType());
    else if (argument.type->isRecordType())
      expose(argument, argument.type.withConst());
  return exposed;
}

Value unseen(Machine &m, const Call &call, const Cause &why) {
  if (m.state.running()) {
    m.log.add(Obstacle{.kind = Obstacle::Unseen,
                       .source = m.blame(call.source),
                       .cause = why,
                       .exposed = exposedBy(m, call)});
    m.log.addExternal();
  }
  forgetWhatCallMayChange(m, call);
  return resultOf(m, call, Sym::unknownPointer());
}

} // namespace hpdlc
