#include "effects/Recursion.h"

using namespace clang;

namespace hpdlc {
namespace {

bool covers(const Machine &m, const Summary &summary, const Frame &callee) {
  if (summary.function != callee.function || summary.arguments.size() != callee.arguments.size())
    return false;
  for (const auto &[earlier, arbitrary, value] :
       llvm::zip(summary.arguments, summary.arbitrary, callee.arguments)) {
    const Sym base = value.sym.base(), known = earlier.sym.base();
    const bool own = base.kind() == Sym::Local && known.kind() == Sym::Local && !m.store.holdsPointers(base);
    if (!value.sym.isReal() && !own && known.kind() != Sym::Unknown &&
        !(base.kind() != Sym::Local && (arbitrary ? base == known : value.sym == earlier.sym)))
      return false;
  }
  return true;
}

/// The deeper calls write what the earlier ones did, so what has been loaded may have changed.
void forgetWhatMayChange(Machine &m, const Frame &callee) {
  for (const Value &value : callee.arguments)
    if (isOwn(value)) {
      m.sequencing.note(m.state, value.sym + Sym::unknown(), true);
      m.store.forget({value.sym.base()}, Sym::unknown());
    }
  for (const Access &access : m.log.effects().accesses) {
    if (!access.altersLoads()) continue;
    const VarDecl *variable = m.names.variableAt(access.base);
    if (!variable || !variable->hasLocalStorage() || variable->getType()->isReferenceType() ||
        m.program.escapes(variable))
      m.state.clobber(access.base, access.field);
  }
}

} // namespace

bool widenIfRecursive(Machine &m, Frame &callee) {
  const auto outermost = std::prev(m.frames.rend());
  const auto active = std::find_if(m.frames.rbegin(), outermost,
                                   [&](const Frame &one) { return one.function == callee.function; });
  if (active == outermost && llvm::none_of(m.frames, [](const Frame &one) { return one.widened; }))
    return true;
  m.log.addRepetition();
  m.log.addDerailing();
  // Without this, functions that call one another would be entered once for each path among them.
  if (llvm::any_of(m.log.summaries, [&](const Summary &one) { return covers(m, one, callee); })) {
    forgetWhatMayChange(m, callee);
    return false;
  }
  if (active == outermost) return true;

  m.tooComplex |= m.simpleOnly;
  forgetWhatMayChange(m, callee);
  bool covered = active->widened;
  std::vector<bool> arbitrary;
  for (std::size_t k = 0; k < callee.arguments.size(); k++) {
    Value &value = callee.arguments[k];
    const Sym given = value.sym, base = given.base(),
              earlier = k < active->arguments.size() ? active->arguments[k].sym.base() : base;
    const bool followable = base == earlier || (base.kind() == Sym::Local && earlier.kind() == Sym::Local);
    if (!given.isReal()) {
      if (base == 0 && earlier == 0)
        value = Sym::unknown(given);
      else if (!followable)
        value = Sym::unknownPointer();
      else if (k >= active->arguments.size() || given != active->arguments[k].sym)
        value = value + Sym::unknown();
      covered &=
          earlier.kind() == Sym::Unknown ||
          (followable &&
           (base == 0 ||
            (base.kind() == Sym::Local && (!m.store.holdsPointers(base) || m.store.holdsPointers(earlier))) ||
            (k < active->arguments.size() &&
             (active->arguments[k].sym.has(Sym::Uncertain) || value.sym == active->arguments[k].sym))));
    }
    arbitrary.push_back(value.sym != given);
  }
  if (covered) return false;
  callee.widened = true;
  callee.self = callee.arguments[0];
  m.log.summaries.push_back({callee.function, callee.arguments, std::move(arbitrary)});
  m.state.path = m.frames[1].path;
  m.state.assume(truth(Sym::unknown()));
  return true;
}

} // namespace hpdlc
