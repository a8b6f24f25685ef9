#include "sites/StepDrift.h"

using namespace clang;

namespace hpdlc {
namespace {

class Drift {
public:
  explicit Drift(const Interpreter &interpreter) {
    const auto &entries = interpreter.state().entries;
    for (const auto &[cell, entry] : entries)
      if (cell.base.kind() != Sym::Local && entry.value.sym != entry.initial) changing_.insert(entry.initial);
    for (bool grew = true; std::exchange(grew, false);)
      for (const auto &[cell, entry] : entries)
        grew |= cell.base.kind() != Sym::Local && !entry.value.sym.isReal() &&
                (movesOn(entry) || leavesRotation(entry, entries)) && drifting_.insert(entry.initial).second;
  }

  bool drifts(Sym value) const {
    return holdsForAPart(value, [&](Sym atom) { return drifting_.contains(atom); });
  }

  bool changes(Sym value) const {
    bool found = false;
    value.forEachAtom([&](Sym atom) { found |= changing_.contains(atom); });
    return found;
  }

  /// Whether steps take different pointers, other than from the few that they go round, as in `level[t % 3]`.
  bool picksPointer(Sym base) const {
    constexpr int mostLevels = 4;
    if (base.is(Fn::Select))
      return llvm::any_of(llvm::drop_begin(base.operands()), [&](Sym one) {
        return (one.base() == 0 && changes(base.operands()[0])) || picksPointer(one.base());
      });
    bool found = false;
    if (base.kind() == Sym::Load)
      base.forEachAtom([&](Sym atom) {
        const auto isLarge = [](Sym one) { return one.constant().value_or(0) > mostLevels; };
        found |= (atom.is(Fn::Mod) || atom.is(Fn::Umod) || atom.is(Fn::Band)) && changes(atom) &&
                 (llvm::any_of(atom.operands(), isLarge) ||
                  llvm::none_of(atom.operands(), [](Sym one) { return one.constant().has_value(); }));
      });
    return found;
  }

  static bool isUnknown(Sym value) {
    return holdsForAPart(value, [](Sym atom) { return atom.kind() == Sym::Unknown; });
  }

private:
  /// It leaves out what only makes a choice, or stays within bounds of its own.
  static bool holdsForAPart(Sym value, llvm::function_ref<bool(Sym)> test) {
    for (const Sym::Term &term : value.terms())
      for (const Sym atom : term.factors) {
        if (test(atom)) return true;
        if (atom.is(Fn::Not) || atom.is(Fn::Eq) || atom.is(Fn::Lt) || atom.is(Fn::Ult) || atom.is(Fn::Both) ||
            (atom.is(Fn::Band) && llvm::any_of(atom.operands(), [](Sym one) { return one.constant() >= 0; })))
          continue;
        const bool skipsFirst = atom.is(Fn::Select) || atom.is(Fn::Mod) || atom.is(Fn::Umod);
        if (llvm::any_of(llvm::drop_begin(atom.operands(), skipsFirst),
                         [&](Sym part) { return holdsForAPart(part, test); }))
          return true;
      }
    return false;
  }

  /// Whether the step leaves a new value there, and not one that some cell has held before.
  bool movesOn(const State::Entry &entry) const {
    const Sym value = entry.value.sym;
    const auto from = [&](std::int64_t start) {
      return value.rewrite([&](Sym atom) { return atom == entry.initial ? Sym(start) : atom; });
    };
    if (value.base() == 0 && from(0) == 1 && from(1) == 0) return false;
    return drifts(value) || isUnknown(value) || isComputedFrom(value, entry.initial);
  }

  /// Whether a pointer is given one that the step leaves alone, such as a null at the end of a queue.
  static bool leavesRotation(const State::Entry &entry, const std::map<Cell, State::Entry> &entries) {
    const Sym value = entry.value.sym;
    const auto handsOn = [&](const auto &other) {
      return other.second.initial == value && other.second.value.sym != value;
    };
    return entry.initial.base() != 0 && value != entry.initial && !value.is(Fn::Select) &&
           llvm::none_of(entries, handsOn);
  }

  static bool isComputedFrom(Sym value, Sym old) {
    if (value.is(Fn::Select))
      return isComputedFrom(value.operands()[1], old) || isComputedFrom(value.operands()[2], old);
    return value != old && holdsForAPart(value, [&](Sym atom) { return atom == old; });
  }

  /// The values that they have before the step.
  std::set<Sym> changing_, drifting_;
};

} // namespace

bool reliesOnDrift(const Interpreter &interpreter, ArrayRef<Access> iterations, ArrayRef<Sym> bounds) {
  const Drift drift(interpreter);
  const auto drifts = [&](const Access &access) {
    return drift.drifts(access.address()) || drift.picksPointer(access.base);
  };
  const auto isPicked = [](const Access &access) { return Drift::isUnknown(access.offset); };
  const Effects &plain = interpreter.effects();
  // A pointer that only some steps follow need not be valid.
  std::map<Sym, std::set<Sym>> guards;
  std::set<Sym> followed;
  for (const ArrayRef<Access> &accesses : {ArrayRef(plain.accesses), iterations})
    for (const Access &access : accesses) {
      const auto guard = llvm::find_if(access.path, [&](Sym condition) {
        return drift.changes(condition) ||
               (accesses.data() != iterations.data() && condition.has(Sym::Uncertain));
      });
      if (guard == access.path.end() || guards[access.base].contains(negation(*guard)) ||
          access.base.kind() == Sym::Variable)
        followed.insert(access.base);
      else
        guards[access.base].insert(*guard);
    }
  if (llvm::any_of(guards, [&](const auto &entry) { return !followed.contains(entry.first); })) return true;
  return llvm::any_of(plain.accesses, drifts) || llvm::any_of(plain.accesses, isPicked) ||
         llvm::any_of(iterations, drifts) || llvm::any_of(bounds, [&](Sym one) { return drift.drifts(one); });
}

void forgetChangedIntegers(Interpreter &interpreter) {
  const std::vector<Access> accesses = interpreter.effects().accesses;
  for (const Access &write : accesses) {
    if (write.kind == Access::Read || !write.type.isInteger()) continue;
    Value address = write.address();
    address.field = write.field;
    const QualType type = interpreter.program().context.getIntTypeForBitwidth(8 * write.width, 1);
    if (!type.isNull()) interpreter.overwrite({address, type}, write.source);
  }
}

bool trapsOverflow(const ASTContext &context) {
  return context.getLangOpts().getSignedOverflowBehavior() == LangOptions::SOB_Trapping ||
         context.getLangOpts().Sanitize.has(SanitizerKind::SignedIntegerOverflow);
}

} // namespace hpdlc
