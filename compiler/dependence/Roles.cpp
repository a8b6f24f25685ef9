#include "dependence/Roles.h"

#include "basic/Types.h"
#include "dependence/Carried.h"
#include "dependence/Condense.h"
#include "dependence/Hints.h"
#include "dependence/Overlap.h"
#include "dependence/Temporaries.h"

using namespace clang;

namespace hpdlc {
namespace {

/// The accesses that may meet one write, in the order of the code.
struct Neighbours {
  std::vector<const Access *> all, reads, writes, updates;
};

/// Subscripts that are spelled twice, and not followed exactly, may be equal although no gap shows it.
bool mayBePickedAlike(const Access &read, const Access &write) {
  if (read.base == write.base)
    return read.offset.has(Sym::Uncertain) && !read.offset.gapTo(write.offset) && read.mayOverlap(write);
  Sym first = read.base, second = write.base;
  while (first != second && first.kind() == Sym::Load && second.kind() == Sym::Load)
    std::tie(first, second) = std::pair(first.operands()[0], second.operands()[0]);
  return first == second && read.base.has(Sym::Uncertain) && write.base.has(Sym::Uncertain);
}

/// As in `if (seen[k] != i) seen[k] = i`, or a flag that is raised: the old value decides nothing that lasts.
bool isMark(const Access &write) {
  if (!write.stored || write.stored->has(Sym::Uncertain)) return false;
  return write.stored->invariant() || llvm::any_of(write.path, [&](Sym condition) {
           return condition.is(Fn::Not) && condition.operands()[0].is(Fn::Eq) &&
                  llvm::any_of(condition.operands()[0].operands(),
                               [&](Sym side) { return withoutWraps(side) == withoutWraps(*write.stored); });
         });
}

class RoleAssignment {
public:
  RoleAssignment(const Interpreter &interpreter, std::vector<Access> accesses, const Directive &directive,
                 const Clauses &clauses, const std::vector<Iterations> &loops)
      : interpreter_(interpreter), directive_(directive), clauses_(clauses), loops_(loops),
        accesses_(std::move(accesses)), temporaries_(interpreter, directive) {}

  std::variant<Roles, Refusal> run() {
    applyReductionClauses();
    dropRepetitions(accesses_);
    for (const auto &[depth, loop] : llvm::enumerate(loops_)) findDependence(loop, static_cast<int>(depth));
    rollUp(accesses_, loops_);
    separateBitFields();
    for (const Access &access : accesses_) {
      byBase_[access.base].push_back(&access);
      if (access.extreme) extremes_.insert(*access.extreme);
      if (access.kind == Access::Read && access.address().has(Sym::Uncertain))
        pickedReads_.push_back(&access);
    }
    for (const Access &access : accesses_)
      if (access.kind != Access::Read && !(refusal_ && refusal_->isError())) assign(access);
    attachCompanions();
    if (refusal_) return *refusal_;
    return Roles{std::move(roles_), std::move(limits_)};
  }

private:
  void refuse(Refusal refusal) { keepWorst(refusal_, std::move(refusal)); }

  std::string textOf(const Access &access) const {
    return excerpt(access.source, interpreter_.program().context);
  }

  Neighbours neighboursOf(const Access &access) const {
    Neighbours found;
    for (const Access *other : byBase_.at(access.base))
      if (access.mayOverlap(*other)) {
        found.all.push_back(other);
        (other->kind == Access::Read    ? found.reads
         : other->kind == Access::Write ? found.writes
                                        : found.updates)
            .push_back(other);
      }
    return found;
  }

  /// A clause vouches for whatever the loop does to its target. What was recognised anyway is more precise.
  void applyReductionClauses() {
    for (const Access &clause : clauses_.reductions) {
      auto meets = [&](const Access &access) { return clause.mayOverlap(access); };
      const auto first = llvm::find_if(accesses_, meets);
      const bool recognised =
          first != accesses_.end() && first->rule && llvm::all_of(accesses_, [&](const Access &access) {
            return !meets(access) || (access.kind == Access::Update && access.rule == first->rule);
          });
      const bool whole = clause.isCell() || (clause.rule == ir::Rule::Product && !isUnbounded(clause.offset));
      // OpenMP's clause only says how the threads' copies are combined, whatever a thread does with its own.
      if (!recognised && directive_.openMp && !directive_.openMp->asserted) continue;
      if (recognised && !(whole && !clause.isCell()) && !directive_.writes) continue;
      if (whole) {
        std::erase_if(accesses_, meets);
        roles_.push_back({Role::Reduce, clause});
        continue;
      }
      std::erase_if(accesses_, [&](const Access &access) {
        return meets(access) && access.kind != Access::Read && access.base == clause.base;
      });
      accesses_.push_back(clause);
      vouched_.insert(clause.address());
    }
  }

  void findDependence(const Iterations &loop, int depth) {
    // A loop that must be shorter than this has little to share, and more likely has a dependence by mistake.
    constexpr std::int64_t leastLimit = 8;
    std::map<std::array<Sym, 3>, std::vector<const Access *>> orbits;
    std::vector<std::pair<const Access *, const std::vector<const Access *> *>> writes;
    for (const Access &access : accesses_)
      if (const auto orbit = orbitOf(access, loop)) {
        orbits[*orbit].push_back(&access);
        if (access.kind != Access::Read) writes.emplace_back(&access, &orbits[*orbit]);
      }
    const auto count = loop.count.constant();
    for (const auto &[write, others] : writes)
      for (const Access *other : *others) {
        if (write->kind == Access::Update && other->kind == Access::Update) continue;
        const auto distance = certainDistance(*write, *other, loop);
        if (!distance || (count && *count <= std::abs(*distance))) continue;
        // With an unknown count, the loop may be too short for distant iterations to meet, as one over
        // columns is.
        if (!count && std::abs(*distance) >= leastLimit && directive_.marker) {
          std::int64_t &limit = limits_.try_emplace(depth, INT64_MAX).first->second;
          limit = std::min(limit, std::abs(*distance));
          continue;
        }
        const bool certain = count || std::abs(*distance) == 1;
        if (refusal_ && !certain) continue;
        refuse({{certain ? Reason::Dependence : Reason::DistantDependence, loop.index.name(),
                 other->kind == Access::Read ? "reads" : "writes", textOf(*other),
                 *distance > 0 ? "an earlier" : "a later"},
                other->source,
                write->source});
        if (certain) return;
      }
  }

  /// Iterations on different ranks can lose each other's bit-fields only where those lie in one struct.
  void separateBitFields() {
    std::vector<const Access *> writes;
    for (const Access &access : accesses_)
      if (access.sharesBytes && access.kind == Access::Write) writes.push_back(&access);
    if (!writes.empty() && stayApart(writes, loops_))
      for (Access &access : accesses_) access.sharesBytes = false;
  }

  static bool isCommonRead(const Access *read) {
    return !read->declared && !read->address().has(Sym::Distinct) && !read->isCell();
  }

  /// Whether a condition that both are under holds in one iteration only.
  bool inOneIteration(Access first, const Access &second) const {
    std::erase_if(first.path, [&](Sym condition) { return !llvm::is_contained(second.path, condition); });
    return llvm::any_of(loops_, [&](const Iterations &loop) { return isPinned(first, loop); });
  }

  /// Whether iterations are meant to write different places through it.
  bool isOwnElement(const Access &write, const Neighbours &near) const {
    if (llvm::any_of(loops_, [&](const Iterations &loop) { return isPinned(write, loop); }))
      return !write.isCell() || llvm::none_of(near.writes, [&](const Access *other) {
        return other->isCell() && !inOneIteration(write, *other);
      });
    const Sym address = write.address();
    // A section that is the same for all iterations, and that they read at places of their own choosing, is a
    // work array.
    if (write.declared && !address.has(Sym::Distinct) && llvm::any_of(near.reads, isCommonRead)) return false;
    if (!address.has(Sym::Distinct | Sym::Uncertain)) return write.declared && !write.isCell();
    // A histogram that each iteration first clears is a temporary, whatever picks its bins.
    const bool cleared = llvm::any_of(near.writes, [&](const Access *other) {
      const bool clears = other->offset.has(Sym::Inner)
                              ? !other->offset.has(Sym::Iterated | Sym::Uncertain)
                              : other->isCell() && other->type.isNone() && !other->partial;
      return clears && llvm::none_of(loops_, [&](const Iterations &loop) { return isPinned(*other, loop); });
    });
    if (cleared && write.base.invariant() && !write.declared) return false;
    // So are a few buffers that take turns, and one that each iteration fills from another start.
    constexpr std::int64_t fewBuffers = 16;
    bool alternates = false;
    const bool lastWins = write.kind == Access::Write && isUnconditional(write) && !write.partial &&
                          !(write.stored && write.stored->invariant());
    address.forEachAtom([&](Sym atom) {
      if (!(atom.is(Fn::Mod) || atom.is(Fn::Umod) || atom.is(Fn::Band)) || !atom.has(Sym::Distinct) ||
          (near.reads.empty() && (!lastWins || atom.has(Sym::Inner) || !loops_[0].count.constant())))
        return;
      const auto modulus = atom.operands()[1].constant();
      const bool repeats = atom.has(Sym::Inner) || (modulus && !atom.has(Sym::Uncertain) &&
                                                    *modulus + atom.is(Fn::Band) <
                                                        loops_[0].count.constant().value_or(fewBuffers + 1));
      alternates |=
          repeats &&
          !address.rewrite([&](Sym part) { return part == atom ? Sym(0) : part; }).has(Sym::Distinct);
    });
    if (address.has(Sym::Distinct)) return !alternates;
    return write.declared || (near.reads.empty() && !llvm::any_of(near.writes, [](const Access *other) {
                                return !other->address().has(Sym::Uncertain);
                              }));
  }

  /// Whether it really is a reduction, and not a plain write that happens to be spelled `+=`.
  bool accumulates(const Access &update, const Neighbours &near) const {
    if (vouched_.contains(update.address())) return true;
    auto differs = [&](const Access *other) {
      return other->kind != Access::Update || other->rule != update.rule || other->type != update.type;
    };
    if (update.isCell() && llvm::all_of(near.all, [](const Access *other) { return other->isCell(); }))
      return llvm::none_of(near.all, differs);
    if (stayApart(near.updates, loops_)) return false;
    // Two rows of a table may be one, but then a loop that keeps an extreme's place in them is not
    // independent.
    if (extremes_.contains(update.address()) && hasOwnRow(update, loops_)) return false;
    if (!isOwnElement(update, near) && !near.writes.empty()) return false;
    return llvm::none_of(
        near.all, [&](const Access *other) { return other->offset == update.offset && differs(other); });
  }

  /// Whether it reads its target first, and no write of the same form has set that.
  static bool buildsOnOldValue(const Access &write, const Neighbours &near) {
    const Access *first = *llvm::find_if(near.all, [&](const Access *other) {
      const auto gap = write.offset.gapTo(other->offset);
      return other == &write || (gap && *gap < write.width && -*gap < other->width);
    });
    return first->kind != Access::Write && first->written < Written::Usually;
  }

  /// As `t[key[i]] = f(t[key[i]])` and `t[i / 8] = f(t[i / 8])` may be, in a form that is not recognised.
  bool mayBeReduction(const Access &write, const Neighbours &near) const {
    const Sym offset = withoutWraps(write.offset);
    const bool moves = llvm::any_of(loops_, [&](const Iterations &loop) {
      return offset.coefficientOf(loop.index) != 0 || isPinned(write, loop);
    });
    const auto mayReadIt = [&](const Access *read) {
      return read < &write && mayBePickedAlike(*read, write);
    };
    return !moves && !hasOwnRow(write, loops_) && !isMark(write) &&
           (llvm::any_of(pickedReads_, mayReadIt) ||
            (near.all[0]->kind != Access::Write && buildsOnOldValue(write, near)));
  }

  /// As `y[i + k] = f(y[i + k])` may, or `left[i] += e` and `right[i] += e` if both lead into one array.
  bool mayMeetInPlace(const Access &write, const Neighbours &near) const {
    if (!buildsOnOldValue(write, near) || write.isCell() || isMark(write)) return false;
    const auto mayAlias = [&](const Access &other) {
      return other.kind != Access::Read && other.base != write.base && !other.isCell() &&
             (other.base.kind() != Sym::Variable || write.base.kind() != Sym::Variable);
    };
    return !staysApart(write, loops_) || llvm::any_of(accesses_, mayAlias);
  }

  bool isThreadPrivate(const Access &access) const {
    const VarDecl *variable = interpreter_.names().variableAt(access.base);
    return variable && variable->hasGlobalStorage() &&
           interpreter_.program().pragmas.isThreadPrivate(*variable);
  }

  void assign(const Access &access) {
    if (llvm::any_of(clauses_.privates, [&](const Access &clause) { return clause.mayOverlap(access); }))
      return temporary(Role::Private, access);
    const Neighbours near = neighboursOf(access);
    if (isThreadPrivate(access) && !(near.all[0]->kind == Access::Write && temporaries_.isDeadAfter(access)))
      return refuse({{Reason::ThreadPrivate, interpreter_.names().labelOf(access.base)}, access.source});
    if (access.kind == Access::Update && accumulates(access, near)) {
      if (!access.rule) return refuse({{Reason::OrderedResult, textOf(access)}, access.source});
      const bool alone =
          access.isCell() && llvm::all_of(near.all, [](const Access *other) { return other->isCell(); });
      if (!alone || near.all[0] == &access) roles_.push_back({alone ? Role::Reduce : Role::Update, access});
      // Its guards are those of one statement among several.
      if (alone && near.all[0] == &access && near.all.size() > 1) roles_.back().access.path.clear();
      return;
    }
    if (isOwnElement(access, near)) {
      if (access.cannotTravel) return cannotTravel(access);
      roles_.push_back({Role::Write, access});
      roles_.back().readModifyWrite =
          mayBeReduction(access, near) || (access.declared && !access.address().has(Sym::Distinct));
      roles_.back().inPlace = !roles_.back().readModifyWrite && mayMeetInPlace(access, near);
      // It reads what it writes, so the write cannot stand in for the fetch.
      roles_.back().access.partial |= access.kind == Access::Update || roles_.back().readModifyWrite;
      return;
    }
    if (!isCarried(access, near)) assignShared(access, near);
  }

  void cannotTravel(const Access &access, const Hint &clause = {}) {
    refuse({{Reason::CannotTravel, textOf(access)}, access.source, nullptr, clause});
  }

  /// Whether an iteration may read there what the one before left.
  bool isCarried(const Access &write, const Neighbours &near) {
    for (const Access *read : near.all) {
      if (read->kind == Access::Write && !write.isCell()) break;
      const bool cells = read->isCell() && write.isCell();
      if (read->kind == Access::Write ||
          (cells ? read->written >= Written::Usually : read->offset != write.offset))
        continue;
      if (cells &&
          llvm::any_of(near.writes, [&](const Access *other) { return other < read && !other->isCell(); }))
        continue;
      auto always = [](const Access *one) { return isUnconditional(*one) && !one->declared; };
      // An update on its own may be a reduction that was not recognised; the read that spoils it is the
      // fault.
      if (read->kind == Access::Update && !near.reads.empty() && near.writes.empty()) continue;
      const bool partialSums = write.kind == Access::Update && read->kind == Access::Read;
      // What may be a reduction in a form or on a type that hpdlc does not know is not an error.
      const bool mayReduce = read->folds || write.type.isNone() || read->type.isNone();
      const bool certain = loops_[0].count.constant().value_or(2) > 1 && always(read) &&
                           read->kind == Access::Read && !mayReduce && !write.offset.has(Sym::Uncertain) &&
                           (partialSums || (read->written == Written::No && always(&write)));
      // What is read before any write, as in `if (a[i] > a[p]) p = i`, is no temporary.
      const bool decidesWrite = cells && read->written == Written::No;
      const Cause cause =
          certain ? Cause(Reason::Dependence, loops_[0].index.name(), "reads", textOf(*read), "an earlier")
                  : Cause(Reason::CarriedValue, textOf(*read));
      refuse({cause, read->source, write.source,
              certain || partialSums || mayReduce || decidesWrite ||
                      (cells && isUnconditional(*read) && !write.partial)
                  ? Hint()
                  : suggestPrivate(interpreter_, directive_, write)});
      return true;
    }
    return false;
  }

  void temporary(Role::Kind kind, const Access &access) {
    const bool scalar =
        access.base.kind() == Sym::Variable && interpreter_.names().rootOf(access.base).variable &&
        !isAggregate(interpreter_.names().rootOf(access.base).variable->getType().getNonReferenceType());
    roles_.push_back({scalar || access.cannotTravel ? Role::Unneeded : kind, access});
  }

  /// For a temporary that seems to be dead. Without a proof of that, its last value is handed to every rank,
  /// if all iterations set the same bytes. If they do not, it counts as live when a run may skip the writes.
  bool isKeptAnyway(Sym base) {
    const auto [known, isNew] = kept_.try_emplace(base);
    if (!isNew) return known->second;
    bool canTravel = true, followsColumns = false;
    base.forEachAtom(
        [&](Sym atom) { canTravel &= atom.kind() == Sym::Load || interpreter_.names().isNamed(atom); });
    std::vector<const Access *> changes;
    for (const Access *one : byBase_.at(base)) {
      if (one->kind != Access::Read) changes.push_back(one);
      canTravel &= one->kind == Access::Read || (!one->cannotTravel && !one->extreme);
      // A statement after the inner loop of a pipeline also runs if that has no iterations.
      followsColumns |=
          directive_.ordered && loops_.size() > 1 && one->kind == Access::Read && isPinned(*one, loops_[1]);
    }
    return known->second = (followsColumns || temporaries_.mayBeSeenAfterAll(base)) &&
                           ((canTravel && areUniform(changes)) || maySkipWrites(accesses_, base));
  }

  /// Every iteration may write the same place.
  void assignShared(const Access &access, const Neighbours &near) {
    bool spoilt = false;
    access.offset.forEachAtom([&](Sym atom) { spoilt |= atom.is(Fn::FftSpoilt); });
    if (spoilt) return temporary(Role::Private, access);
    const bool setFirst = access.isCell() || near.all[0]->kind == Access::Write;
    if (setFirst && temporaries_.isDeadAfter(access) && !isKeptAnyway(access.base)) {
      const bool nameable = access.base.kind() != Sym::Variable || interpreter_.names().isNamed(access.base);
      return temporary(nameable ? Role::Private : Role::Unneeded, access);
    }
    const Hint clause = suggestPrivate(interpreter_, directive_, access);
    if (access.cannotTravel) return cannotTravel(access, clause);
    if (access.extreme) return roles_.push_back({Role::With, access});

    std::vector<const Access *> changes;
    for (const Access *other : near.all) {
      bool ignored = other->kind == Access::Read || isOwnElement(*other, near);
      other->offset.forEachAtom([&](Sym atom) { ignored |= atom.is(Fn::FftSpoilt); });
      if (!ignored) changes.push_back(other);
    }
    const bool always =
        access.isCell() &&
        interpreter_.state().written({access.base, *access.offset.constant()}, access.width) == Written::Yes;
    if (buildsOnOldValue(access, near) && areUniform(changes)) {
      // It is a reduction wherever the iteration has not set it first, so the runtime must check that.
      roles_.push_back({Role::Scratch, access});
      roles_.back().access.partial = true;
      return;
    }
    // An iteration that reads all of a declared section must have set all of it.
    const bool readsBack =
        access.declared && changes.size() == 1 && llvm::any_of(near.reads, [&](const Access *read) {
          return !read->declared && isUnconditional(*read) && !read->partial && coincide(access, *read);
        });
    if (always || readsBack || areUniform(changes)) {
      roles_.push_back({Role::Scratch, access, true, always});
      if (access.isCell() && access.base.kind() == Sym::Variable) roles_.back().access.path.clear();
      return;
    }
    auto allStore = [&](Sym value) {
      return near.reads.empty() && llvm::all_of(near.all, [&](const Access *other) {
               return other->stored && withoutWraps(*other->stored) == value;
             });
    };
    const bool cell = llvm::all_of(
        near.all, [&](const Access *other) { return other->offset == access.offset && other->isCell(); });
    Role role{cell ? Role::Reduce : Role::Write, access};
    role.access.rule.reset();
    if (cell && near.all.size() > 1) role.access.path.clear();
    if (access.stored && access.stored->invariant() && allStore(withoutWraps(*access.stored)))
      role.access.rule = ir::Rule::Flag;
    else if (cell && loops_.size() == 1 && access.width >= 4 && allStore(loops_[0].index))
      role.access.rule = ir::Rule::LastIndex;
    if (role.access.rule) {
      if (!cell || near.all[0] == &access) roles_.push_back(role);
      return;
    }
    // The runtime checks that what is only sometimes written lies inside what always is.
    const bool anchored = llvm::any_of(changes, [](const Access *other) {
      return areUniform({other}) && (!other->isCell() || other->type.isNone());
    });
    if (anchored && !cell) return roles_.push_back({Role::Scratch, access});
    // Tiled code fills the edge of an array under a condition that only one tile meets.
    const auto moves = [](const Access *other) { return other->offset.has(Sym::Distinct); };
    if (!cell && near.writes.size() == near.all.size() && llvm::any_of(near.writes, moves) &&
        (moves(&access) || conjunction(access.path).has(Sym::Distinct))) {
      roles_.push_back({.access = access, .readModifyWrite = true});
      roles_.back().access.partial = true;
      return;
    }
    if (const Access *lastIndex = cell && near.all.size() == 1 ? lastIndexBeside(access) : nullptr) {
      roles_.push_back({Role::With, access});
      roles_.back().access.extreme = lastIndex->address();
      return;
    }
    refuse({{Reason::UnknownLastWriter, textOf(access)}, access.source, nullptr, clause});
  }

  /// In `if (c) { value = a[i]; where = i; }`, the second write shows which iteration made the first.
  const Access *lastIndexBeside(const Access &write) {
    const auto lastIndex = llvm::find_if(accesses_, [&](const Access &other) {
      return other.isCell() && other.path == write.path && other.stored &&
             withoutWraps(*other.stored) == loops_[0].index && !other.extreme &&
             !temporaries_.isDeadAfter(other);
    });
    return lastIndex == accesses_.end() || &*lastIndex == &write || write.partial || lastIndex->partial
               ? nullptr
               : &*lastIndex;
  }

  void attachCompanions() {
    std::vector<Role> ordered;
    auto leads = [](const Role &reduction, const Role &role) {
      return role.access.extreme == reduction.access.address() &&
             (reduction.access.kind == Access::Update || reduction.access.rule == ir::Rule::LastIndex);
    };
    for (const Role &role : roles_) {
      if (role.kind != Role::With) ordered.push_back(role);
      if (role.kind == Role::Reduce)
        for (const Role &other : roles_)
          if (other.kind == Role::With && leads(role, other)) ordered.push_back(other);
      if (!role.access.extreme || role.kind == Role::Private || role.kind == Role::Unneeded) continue;
      const auto reduction = llvm::find_if(roles_, [&](const Role &other) { return leads(other, role); });
      const bool shared =
          reduction == roles_.end() || reduction->kind == Role::Reduce || reduction->kind == Role::Update;
      const Neighbours near = neighboursOf(role.access);
      const bool sound = shared ? role.kind == Role::With && reduction != roles_.end() &&
                                      reduction->kind == Role::Reduce && role.access.isCell() &&
                                      neighboursOf(reduction->access).all.size() == 1 && near.all.size() == 1
                                : role.kind != Role::With;
      if (!sound) refuse({{Reason::OrderedWrite, textOf(role.access), "iterations"}, role.access.source});
    }
    roles_ = std::move(ordered);
  }

  const Interpreter &interpreter_;
  const Directive &directive_;
  const Clauses &clauses_;
  const std::vector<Iterations> &loops_;
  std::vector<Access> accesses_;
  std::map<Sym, std::vector<const Access *>> byBase_;
  /// The reads whose places data decides.
  std::vector<const Access *> pickedReads_;
  /// The addresses that a clause vouches for, and those of the extremes that have companions.
  std::set<Sym> vouched_, extremes_;
  Temporaries temporaries_;
  std::map<Sym, bool> kept_;
  std::map<int, std::int64_t> limits_;
  std::vector<Role> roles_;
  std::optional<Refusal> refusal_;
};

} // namespace

ir::Verb Role::verb() const {
  switch (kind) {
  case Write: return ir::Verb::Write;
  case Update: return ir::Verb::Update;
  case Reduce: return ir::Verb::Reduce;
  case With: return ir::Verb::With;
  case Scratch: return ir::Verb::Scratch;
  case Private:
  case Unneeded: break;
  }
  return ir::Verb::Private;
}

std::variant<Roles, Refusal> assignRoles(const Interpreter &interpreter, std::vector<Access> accesses,
                                         const Directive &directive, const Clauses &clauses,
                                         const std::vector<Iterations> &loops) {
  return RoleAssignment(interpreter, std::move(accesses), directive, clauses, loops).run();
}

} // namespace hpdlc
