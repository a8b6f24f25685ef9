#include "dependence/Roles.h"

#include "basic/Types.h"
#include "dependence/Condense.h"
#include "dependence/Elements.h"
#include "dependence/Hints.h"
#include "dependence/Leftovers.h"
#include "dependence/Overlap.h"
#include "dependence/Temporaries.h"

using namespace clang;

namespace hpdlc {
namespace {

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
      // A NaN need not show in a comparison of such numbers.
      if (clause.takesNan && clause.type == ir::Type::F80)
        refuse({{Reason::OrderedResult, textOf(clause)}, clause.source});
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
    if (!isOwnElement(update, near, loops_) && !near.writes.empty()) return false;
    return llvm::none_of(
        near.all, [&](const Access *other) { return other->offset == update.offset && differs(other); });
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
    if (isOwnElement(access, near, loops_)) {
      if (access.cannotTravel) return cannotTravel(access);
      roles_.push_back({Role::Write, access});
      roles_.back().readModifyWrite = mayBeReduction(access, near, pickedReads_, loops_) ||
                                      mayStayInOnePlace(access, loops_) || isLiveWorkArray(access, near) ||
                                      (access.declared && !access.address().has(Sym::Distinct));
      roles_.back().inPlace =
          !roles_.back().readModifyWrite && mayMeetInPlace(access, near, accesses_, loops_);
      // It reads what it writes, so the write cannot stand in for the fetch.
      roles_.back().access.partial |= access.kind == Access::Update || roles_.back().readModifyWrite;
      return;
    }
    if (!isCarried(access, near)) assignShared(access, near);
  }

  /// As in `w[key[i]] = e; use(w[key[i]])`, where iterations may take turns at an element that is read later.
  /// In a short array they have to, if they all write.
  bool isLiveWorkArray(const Access &write, const Neighbours &near) {
    const Sym offset = withoutWraps(write.offset);
    const auto moves = [&](const Iterations &loop) {
      return offset.coefficientOf(loop.index) != 0 || isPinned(write, loop);
    };
    if (!write.base.invariant() || llvm::any_of(loops_, moves) || near.all[0]->kind != Access::Write ||
        staysApart(write, loops_) || (write.stored && write.stored->invariant()))
      return false;
    constexpr std::int64_t shortArray = 256;
    const VarDecl *variable = interpreter_.names().variableAt(write.base);
    const bool isCrowded =
        variable && variable->getType()->isConstantArrayType() && isUnconditional(write) && !write.partial &&
        variable->getASTContext().getTypeSizeInChars(variable->getType()).getQuantity() < shortArray;
    const auto readsBack = [&](const Access *read) {
      return !read->declared && (offset.has(Sym::Uncertain) || !read->offset.has(Sym::Distinct));
    };
    if (!isCrowded && llvm::none_of(near.reads, readsBack)) return false;
    return !temporaries_.isDeadAfter(write) || temporaries_.mayBeSeenAfterAll(write.base);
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
      // Nor is an index that each round of an inner loop moves on, however many rounds there are.
      const bool mayRun =
          cells && !read->path.empty() && write.type.isInteger() && read->source == write.source;
      const bool certain = loops_[0].count.constant().value_or(2) > 1 && always(read) &&
                           read->kind == Access::Read && !(read->partial && !cells) && !mayReduce &&
                           !mayRun && !write.offset.has(Sym::Uncertain | Sym::Iterated) &&
                           (partialSums || (read->written == Written::No && always(&write))) &&
                           !mayBeSetThroughAlias(*read, accesses_, interpreter_);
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

  /// As in `if (restart) t = 0; t += e`: it builds on a value that the iteration is not proved to have set.
  bool mayMissItsStart(const Access &write, const Neighbours &near) {
    const auto isOldValue = [&](const Access *read) {
      return read->kind != Access::Write && read <= &write && read->offset == write.offset &&
             read->written != Written::Yes && !read->declared;
    };
    if (llvm::none_of(near.all, isOldValue)) return false;
    const auto [known, isNew] = hasLeftovers_.try_emplace(write.base);
    if (isNew) {
      const auto leftovers = leftoversIn(accesses_, write.base, interpreter_.names().variableAt(write.base));
      known->second = !leftovers || !leftovers->empty();
    }
    return known->second;
  }

  /// Every iteration may write the same place.
  void assignShared(const Access &access, const Neighbours &near) {
    bool spoilt = false;
    access.offset.forEachAtom([&](Sym atom) { spoilt |= atom.is(Fn::FftSpoilt); });
    if (spoilt) return temporary(Role::Private, access);
    const bool setFirst = access.isCell() || near.all[0]->kind == Access::Write;
    if (setFirst && temporaries_.isDeadAfter(access) &&
        !temporaries_.isKeptAnyway(access.base, byBase_.at(access.base), loops_)) {
      const bool nameable = access.base.kind() != Sym::Variable || interpreter_.names().isNamed(access.base);
      return temporary(nameable ? Role::Private : Role::Unneeded, access);
    }
    const Hint clause = suggestPrivate(interpreter_, directive_, access);
    if (access.cannotTravel) return cannotTravel(access, clause);
    if (access.extreme) return roles_.push_back({Role::With, access});

    std::vector<const Access *> changes;
    for (const Access *other : near.all) {
      bool ignored = other->kind == Access::Read || isOwnElement(*other, near, loops_);
      other->offset.forEachAtom([&](Sym atom) { ignored |= atom.is(Fn::FftSpoilt); });
      if (!ignored) changes.push_back(other);
    }
    const bool always =
        access.isCell() &&
        interpreter_.state().written({access.base, *access.offset.constant()}, access.width) == Written::Yes;
    const bool mayAccumulate = mayMissItsStart(access, near);
    if (mayAccumulate && llvm::all_of(near.all, std::mem_fn(&Access::isCell)))
      return refuse({{Reason::CarriedValue, textOf(access)}, access.source, nullptr, clause});
    if (mayAccumulate || (buildsOnOldValue(access, near) && areUniform(changes))) {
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
      // Its guards matter only where it vouches for other writes.
      if (access.isCell() && access.base.kind() == Sym::Variable &&
          llvm::all_of(changes, std::mem_fn(&Access::isCell)))
        roles_.back().access.path.clear();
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
  std::map<Sym, bool> hasLeftovers_;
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
