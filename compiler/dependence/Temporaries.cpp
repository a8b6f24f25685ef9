#include "dependence/Temporaries.h"

#include "basic/Types.h"
#include "dependence/Carried.h"
#include "dependence/Condense.h"
#include "dependence/Distances.h"
#include "dependence/Flow.h"
#include "dependence/Leftovers.h"
#include "dependence/Overlap.h"
#include "program/Linkage.h"
#include "program/Unset.h"

using namespace clang;

namespace hpdlc {

const VarDecl *localScalar(const Interpreter &interpreter, Sym base) {
  const VarDecl *variable = interpreter.names().variableAt(base);
  const bool scalar = variable && variable->hasLocalStorage() && !isAggregate(variable->getType()) &&
                      !variable->getType()->isReferenceType() && !interpreter.program().escapes(variable);
  return scalar ? variable : nullptr;
}

bool isSetBeforeRead(ArrayRef<Access> accesses, Sym base) {
  return llvm::all_of(accesses, [&](const Access &access) {
    return access.base != base || access.kind == Access::Write || access.written == Written::Yes;
  });
}

namespace {

/// Those reads, among all accesses with one base, which may reach what the iteration has not set.
std::vector<Access> exposedReads(std::vector<Access> accesses) {
  dropRepetitions(accesses);
  std::vector<Access> exposed;
  std::vector<const Access *> writes, near;
  for (const Access &access : accesses) {
    if (access.kind == Access::Write) {
      writes.push_back(&access);
    } else if (access.written < Written::Usually) {
      near.clear();
      llvm::copy_if(writes, std::back_inserter(near),
                    [&](const Access *one) { return one->mayOverlap(access); });
      if (mayReachBeyond(access, near)) exposed.push_back(access);
    }
  }
  return exposed;
}

/// Where the iterations all set one part, which may be shorter in the next run: the reads that data picks.
std::vector<Access> readsOfEarlierRuns(const std::vector<Access> &accesses) {
  const auto isPicked = [](const Access &one) { return one.offset.has(Sym::Uncertain); };
  bool varies = false;
  for (const Access &write : accesses) {
    if (write.kind == Access::Read) continue;
    if (isPicked(write) || write.cannotTravel || !areUniform({&write})) return {};
    write.offset.forEachAtom(
        [&](Sym atom) { varies |= atom.kind() == Sym::Range && !atom.operands()[1].constant(); });
  }
  std::vector<Access> reads;
  if (varies) llvm::copy_if(accesses, std::back_inserter(reads), isPicked);
  return reads;
}

/// The variable that is at this base, or that holds it; or null.
const VarDecl *holderOf(const Names &names, Sym base) {
  const Sym holder = base.kind() == Sym::Load ? base.operands()[0] : base;
  return holder.kind() == Sym::Variable || holder.kind() == Sym::Input ? names.rootOf(holder).variable
                                                                       : nullptr;
}

bool holdsBuffer(const VarDecl *variable) {
  const QualType type = variable->getType().getNonReferenceType();
  return type->isPointerType() || standardName(type) == "vector";
}

/// What the iterations of one loop, or the calls of one function, do to memory.
class LoopUses {
public:
  LoopUses(const Interpreter &like, const Stmt *code, const FunctionDecl *function) {
    const bool isFunction = code == function->getBody();
    Interpreter interpreter(isFunction ? like.program().linkage.unitOf(function) : like.program(),
                            like.models(), function, Options::iteration());
    interpreter.run(code);
    const Effects &effects = interpreter.effects();
    const auto returns = [&](const Obstacle &one) { return isFunction && one.kind == Obstacle::Jump; };
    if (!llvm::all_of(effects.obstacles, returns) || effects.readsAnything) return;
    for (const Access &access : effects.accesses) {
      const VarDecl *holder = holderOf(interpreter.names(), access.base);
      if (!holder) continue;
      memory_[access.base].accesses.push_back(access);
      memory_[access.base].variable = interpreter.names().variableAt(access.base);
      if (access.base.kind() != Sym::Variable || !holdsBuffer(holder))
        buffers_[holder->getCanonicalDecl()].insert(access.base);
    }
  }

  /// Whether each iteration sets the memory at the base before it reads it, or else all that `left` may
  /// overlap.
  bool setsFirst(Sym base, const Access *left) {
    const auto found = memory_.find(base);
    if (found == memory_.end()) return false;
    Memory &memory = found->second;
    if (!memory.accesses.empty()) judge(memory);
    const auto overlaps = [&](const Access &read) { return !left || read.mayOverlap(*left); };
    const auto covers = [&](const Access &write) {
      return left && write.mayOverlap(*left) && haveSameEnds(write, *left);
    };
    return memory.temporary && llvm::none_of(memory.exposed, overlaps) &&
           (llvm::none_of(memory.unsure, overlaps) || llvm::any_of(memory.writes, covers));
  }

  /// The same for all that the variable holds or points to.
  bool setsFirst(const VarDecl *variable) {
    const std::set<Sym> &bases = buffers_[variable];
    return !bases.empty() && llvm::all_of(bases, [&](Sym base) { return setsFirst(base, nullptr); });
  }

  /// Once `setsFirst` has held for the variable or for some of its memory: whether that has a proof.
  bool isProved(const VarDecl *variable) {
    return llvm::all_of(buffers_[variable], [&](Sym base) { return memory_[base].proved; });
  }
  bool isProved(Sym base) { return memory_[base].proved; }

  /// Whether some part of the memory at the base may be read before it is set.
  bool exposes(Sym base) const {
    return memory_.contains(base) && !(memory_.at(base).exposed.empty() && memory_.at(base).unsure.empty());
  }

private:
  struct Memory {
    /// Empty once they have been judged.
    std::vector<Access> accesses;
    const VarDecl *variable = nullptr;
    bool temporary = false, proved = false;
    std::vector<Access> writes, exposed;
    /// Where data picks the subscripts of a read or ends a write, no comparison of bounds shows what is set.
    /// The loop must then set just what it reads, or all that the earlier loop has left. These are the other
    /// reads.
    std::vector<Access> unsure;
  };

  /// The loop's own variable is a range here, but has one value in each iteration.
  static bool isIndex(Sym atom) { return atom.kind() == Sym::Range && atom.tag() == 1; }

  static void judge(Memory &memory) {
    std::vector<Access> accesses = std::exchange(memory.accesses, {});
    const Access &first = accesses.front();
    memory.temporary =
        first.kind == Access::Write && llvm::all_of(accesses, [&](const Access &access) {
          if (access.kind != Access::Write)
            return llvm::all_of(first.path, [&](Sym condition) {
              return condition.kind() == Sym::Runs || llvm::is_contained(access.path, condition);
            });
          bool byIteration = false;
          access.offset.forEachAtom(
              [&](Sym atom) { byIteration |= isIndex(atom) && access.offset.coefficientOf(atom) != 0; });
          return !byIteration;
        });
    if (!memory.temporary) return;
    memory.proved = setsAllThatItReads(accesses, first.base, memory.variable);
    dropRepetitions(accesses);
    llvm::copy_if(accesses, std::back_inserter(memory.writes),
                  [](const Access &one) { return one.kind == Access::Write; });
    llvm::copy_if(accesses, std::back_inserter(memory.unsure), [&](const Access &read) {
      const auto isUnsure = [&](const Access &one) {
        return one.mayOverlap(read) && one.offset.has(Sym::Uncertain);
      };
      const auto sets = [&](const Access &write) {
        return write.mayOverlap(read) && haveSameEnds(write, read);
      };
      return read.kind != Access::Write && read.written < Written::Usually &&
             (isUnsure(read) || llvm::any_of(memory.writes, isUnsure)) && llvm::none_of(memory.writes, sets);
    });
    for (Access &access : accesses)
      access.offset = access.offset.rewrite([](Sym atom) { return isIndex(atom) ? Sym::unknown() : atom; });
    memory.exposed = exposedReads(std::move(accesses));
  }

  std::map<Sym, Memory> memory_;
  std::map<const VarDecl *, std::set<Sym>> buffers_;
};

/// Each loop is run once for this purpose, however many others share a buffer with it.
LoopUses &usesOf(const Interpreter &like, const Stmt *code, const FunctionDecl *function) {
  auto &known = like.program().findings<std::map<std::pair<const Stmt *, const FunctionDecl *>, LoopUses>>();
  return known.try_emplace({code, function}, like, code, function).first->second;
}

/// For a static variable of a function that the directive calls: what other calls, which may have other
/// arguments, do to memory. Null if there are none.
LoopUses *usesOfOtherCalls(const Interpreter &interpreter, const Directive &directive,
                           const VarDecl *variable) {
  const auto *owner =
      variable->isStaticLocal() ? dyn_cast<FunctionDecl>(variable->getDeclContext()) : nullptr;
  if (!owner || owner == interpreter.function()) return nullptr;
  const Program &unit = interpreter.program().linkage.unitOf(owner);
  const Tree tree(directive.body);
  const bool hasOtherCalls =
      isa<CXXMethodDecl>(owner) || owner->isExternallyVisible() ||
      llvm::any_of(unit.namesOf(owner), [&](const DeclRefExpr *name) { return !tree.contains(name); });
  return hasOtherCalls ? &usesOf(interpreter, owner->getBody(), owner) : nullptr;
}

} // namespace

bool Temporaries::isDeadAfter(const Access &write) {
  if (const auto known = dead_.find(write.base); known != dead_.end()) return known->second;
  Program &program = interpreter_.program();
  if (const VarDecl *scalar = localScalar(interpreter_, write.base))
    return dead_[write.base] = !program.isLiveAfter(scalar, directive_, interpreter_.function());
  const bool pointee = write.base.kind() != Sym::Variable, loop = directive_.kind == Directive::Independent;
  const VarDecl *variable = holderOf(interpreter_.names(), write.base);
  if (!variable || (pointee && !holdsBuffer(variable))) return false;
  // The destructor of a local object is a use that no name shows.
  if (!pointee && variable->needsDestruction(variable->getASTContext())) return false;

  if (loop && !exposed_.contains(write.base)) {
    std::vector<Access> accesses;
    llvm::copy_if(interpreter_.effects().accesses, std::back_inserter(accesses),
                  [&](const Access &one) { return one.base == write.base; });
    exposed_[write.base] = readsOfEarlierRuns(accesses);
    llvm::append_range(exposed_[write.base], exposedReads(std::move(accesses)));
  }
  if (llvm::any_of(exposed_[write.base], [&](const Access &read) { return read.mayOverlap(write); }))
    return false;

  bool forAll = exposed_[write.base].empty();
  // Callers' arguments say where a pointer leads, but not where the rows behind it are.
  const bool direct = write.base.kind() != Sym::Load || write.base.operands()[0].kind() == Sym::Variable;
  const bool passed = loop && direct && pointee == holdsBuffer(variable);
  if (!passed && (variable->getType()->isReferenceType() || (pointee && isa<ParmVarDecl>(variable))))
    return false;
  if (LoopUses *calls = usesOfOtherCalls(interpreter_, directive_, variable)) {
    if (!calls->setsFirst(write.base, nullptr)) return false;
    if (!calls->isProved(write.base)) readElsewhere_.insert(write.base);
  }
  const bool dead =
      program.isConfined(variable, pointee, passed, interpreter_.callees(),
                         [&](const Directive &other, const FunctionDecl *function, const VarDecl *way) {
                           const bool same = way == variable->getCanonicalDecl();
                           if (same && &other == &directive_) return true;
                           if (!loop || other.kind != Directive::Independent) return false;
                           LoopUses &uses = usesOf(interpreter_, other.body, function);
                           const bool sets = same ? uses.setsFirst(write.base, &write) : uses.setsFirst(way);
                           forAll &= !uses.exposes(write.base);
                           if (sets && !(same ? uses.isProved(write.base) : uses.isProved(way)))
                             readElsewhere_.insert(write.base);
                           return sets;
                         });
  if (forAll) dead_[write.base] = dead;
  return dead;
}

bool Temporaries::mayBeSeenAfterAll(Sym base) {
  const auto [known, isNew] = unproved_.try_emplace(base);
  const VarDecl *variable = interpreter_.names().variableAt(base);
  if (isNew)
    known->second = (!variable || mayRunAgain(directive_, variable)) &&
                    !setsAllThatItReads(interpreter_.effects().accesses, base, variable) &&
                    !runsOnce(directive_, interpreter_.function(), interpreter_.program().linkage);
  return known->second || readElsewhere_.contains(base);
}

bool Temporaries::isKeptAnyway(Sym base, ArrayRef<const Access *> uses,
                               const std::vector<Iterations> &loops) {
  const bool isOpenMp = directive_.openMp && !directive_.openMp->asserted;
  if (readElsewhere_.contains(base) || (!isOpenMp && mayBeSeenAfterAll(base))) return true;
  // A clause does not promise that the call writes in every run.
  const auto isDeclared = [](const Access *one) {
    return one->declared && one->kind != Access::Read && one->isCell() && !one->cannotTravel;
  };
  if (llvm::any_of(uses, isDeclared) &&
      !runsOnce(directive_, interpreter_.function(), interpreter_.program().linkage))
    return true;
  const auto [known, isNew] = kept_.try_emplace(base);
  if (!isNew) return known->second;
  bool canTravel = true, followsColumns = false;
  base.forEachAtom(
      [&](Sym atom) { canTravel &= atom.kind() == Sym::Load || interpreter_.names().isNamed(atom); });
  std::vector<const Access *> changes;
  for (const Access *one : uses) {
    if (one->kind != Access::Read) changes.push_back(one);
    canTravel &= one->kind == Access::Read || (!one->cannotTravel && !one->extreme);
    // A statement after the inner loop of a pipeline also runs if that has no iterations.
    followsColumns |=
        directive_.ordered && loops.size() > 1 && one->kind == Access::Read && isPinned(*one, loops[1]);
  }
  // What OpenMP's threads may find from an earlier run is for sites/OpenMpLoop to judge.
  return known->second =
             (followsColumns || mayBeSeenAfterAll(base)) &&
             ((canTravel && areUniform(changes)) || maySkipWrites(interpreter_.effects().accesses, base));
}

} // namespace hpdlc
