#include "sites/Totals.h"

#include "basic/Types.h"
#include "dependence/Flow.h"
#include "dependence/NestDistances.h"
#include "dependence/OrderedRoles.h"

using namespace clang;

namespace hpdlc {
namespace {

bool isSummable(const Access &access) {
  return access.type.isInteger() && access.type != ir::Type::Bool && access.source && !access.declared;
}

/// Without the clamps that keep a subscript inside its dimension, and the conversions that lose nothing short
/// of 2^31.
Sym plain(Sym offset) {
  return offset.rewrite([](Sym atom) {
    const std::vector<Sym> &parts = atom.operands();
    if (atom.is(Fn::Wrap) && atom.type().bits() >= 32) return parts[0];
    const bool isClamp = atom.is(Fn::Max) && parts[0] == 0 && parts[1].is(Fn::Min);
    return isClamp ? parts[1].operands()[parts[1].operands()[0].invariant() ? 1 : 0] : atom;
  });
}

/// One change of a counter, and the slots that it moves past.
struct Step {
  const Access *write;
  Sym before;
  std::int64_t size;
};

class Totals {
public:
  Totals(Scope &scope, Interpreter &interpreter, const Directive &directive, const LoopNest &nest,
         std::vector<Access> &accesses)
      : scope_(scope), context_(scope.program.context), interpreter_(interpreter), directive_(directive),
        nest_(nest), accesses_(accesses), tree_(directive.body) {}

  std::variant<std::vector<Total>, Refusal> take() {
    for (const Access &read : accesses_) {
      if (read.kind != Access::Read || !isSummable(read) || taken_.contains(&read)) continue;
      if (auto refusal = read.isCell() ? tryCounter(read) : tryElements(read)) return *refusal;
    }
    // Each rank has its own extreme so far, and would count too often.
    for (const Access &access : accesses_)
      if (access.extreme && taken_.contains(&access))
        return Refusal{{Reason::TotalUse, nameOf(totals_[0])}, access.source};
    for (const Stmt *store : stores_)
      if (!goesNoFurther(store)) return Refusal{{Reason::TotalUse, nameOf(totals_[0])}, store};
    std::vector<Access> left;
    llvm::copy_if(accesses_, std::back_inserter(left),
                  [&](const Access &access) { return !taken_.contains(&access); });
    accesses_ = std::move(left);
    return std::move(totals_);
  }

private:
  std::string nameOf(const Total &total) const { return scope_.textOf(total.access.source); }

  /// The expression for the object itself, if the loop's own body makes the access in a plain way.
  const Expr *objectOf(const Access &access) const {
    if (!access.source || !tree_.contains(access.source)) return nullptr;
    const Expr *object = access.source->IgnoreParenImpCasts();
    if (const auto assignment = assignmentIn(object)) object = assignment->target;
    if (const auto *unary = dyn_cast<UnaryOperator>(object); unary && unary->isIncrementDecrementOp())
      object = unary->getSubExpr()->IgnoreParens();
    return object->isGLValue() ? object : nullptr;
  }

  /// The assignment, `++` or `--` that changes the object.
  const Expr *changeOf(const Access &access) const {
    const Expr *object = objectOf(access);
    const Stmt *parent = object ? tree_.parentOf(object) : nullptr;
    const auto *unary = dyn_cast_or_null<UnaryOperator>(parent);
    const auto assignment = assignmentIn(parent);
    return (unary && unary->isIncrementDecrementOp()) || (assignment && assignment->target == object)
               ? cast<Expr>(parent)
               : nullptr;
  }

  const Stmt *sumOf(const Access &read) const {
    const Expr *object = objectOf(read);
    return object && tree_.isOnlyRead(object) ? sumThatTakes(tree_, object, read.type.bits(), context_)
                                              : nullptr;
  }

  /// Whether the change is to add an integer, given all the reads of the object.
  bool adds(const Expr *change, const std::vector<const Access *> &reads) const {
    const auto assignment = assignmentIn(change);
    if (!assignment) return change != nullptr;
    if (assignment->kind == BO_AddAssign || assignment->kind == BO_SubAssign)
      return assignment->value->getType()->isIntegerType();
    return assignment->kind == BO_Assign &&
           llvm::count_if(reads, [&](const Access *read) { return sumOf(*read) == change; }) == 1;
  }

  /// What the change adds, if that is a constant, or else 0.
  std::int64_t sizeOf(const Expr *change) const {
    if (const auto *unary = dyn_cast<UnaryOperator>(change)) return unary->isIncrementOp() ? 1 : -1;
    const Assignment assignment = *assignmentIn(change);
    const auto *sum = dyn_cast<BinaryOperator>(assignment.value->IgnoreImpCasts());
    const auto constantIn = [&](const Expr *addend) {
      Expr::EvalResult value;
      return addend->EvaluateAsInt(value, context_) ? value.Val.getInt().trySExtValue().value_or(0) : 0;
    };
    if (assignment.kind == BO_AddAssign) return constantIn(assignment.value);
    if (assignment.kind != BO_Assign || !sum || sum->getOpcode() != BO_Add) return 0;
    // The other operand holds the old value, and must be nothing more.
    const bool isLeft = constantIn(sum->getLHS()) != 0;
    const Expr *old = isLeft ? sum->getRHS() : sum->getLHS();
    return old->IgnoreParenImpCasts()->isGLValue() ? constantIn(isLeft ? sum->getLHS() : sum->getRHS()) : 0;
  }

  std::vector<const Access *> neighboursOf(const Access &access) const {
    std::vector<const Access *> all;
    for (const Access &other : accesses_)
      if (mayShareElements(access, other)) all.push_back(&other);
    return all;
  }

  /// For a variable, as in `out[n++] = x` or `start[i] = n; n += count[i]`.
  std::optional<Refusal> tryCounter(const Access &first) {
    if (first.written == Written::Yes ||
        llvm::all_of(neighboursOf(first), [](const Access *other) { return other->kind == Access::Read; }))
      return std::nullopt;
    // With updates, the interpreter does not follow the counter's value, and leaves out some reads.
    Interpreter exact = scope_.interpreter({.resizesTravel = true});
    LoopNest nest(scope_, exact, directive_);
    if (nest.enter(1) || !objectOf(first)) return std::nullopt;
    exact.declareClauses(directive_);
    nest.runIteration();

    std::vector<const Access *> reads, writes;
    for (const Access &access : exact.effects().accesses) {
      if (!access.mayOverlap(first)) continue;
      if (access.offset != first.offset || access.type != first.type || !objectOf(access))
        return std::nullopt;
      (access.kind == Access::Read ? reads : writes).push_back(&access);
    }
    if (!llvm::all_of(writes, [&](const Access *write) { return adds(changeOf(*write), reads); }))
      return std::nullopt;

    Total &total = totals_.emplace_back(first);
    llvm::copy(neighboursOf(first), std::inserter(taken_, taken_.end()));
    Reached reached;
    for (const Access *access : llvm::concat<const Access *>(reads, writes)) {
      const Stmt *sum = sumOf(*access);
      const bool isOldValue = llvm::any_of(writes, [&](const Access *write) {
        return sum == changeOf(*write) && assignmentIn(sum)->kind == BO_Assign;
      });
      if (const Stmt *stray = isOldValue ? nullptr : follow(*access, reached))
        return Refusal{{Reason::TotalUse, nameOf(total)}, stray};
    }
    stores_.insert(reached.stores.begin(), reached.stores.end());
    return reached.placements.empty()
               ? std::nullopt
               : findSlots(total, exact.effects().accesses, writes, reached.placements);
  }

  /// Where the value that an access reads or leaves goes on to.
  const Stmt *follow(const Access &access, Reached &reached) const {
    if (const Expr *change = changeOf(access)) return followValue(tree_, change, reached);
    const Expr *object = objectOf(access);
    return object && tree_.isOnlyRead(object) ? followValue(tree_, object, reached) : access.source;
  }

  /// For an array, as in `start[i + 1] = start[i] + count[i]` or `a[i] += a[i - 1]`.
  std::optional<Refusal> tryElements(const Access &first) {
    const Iterations &loop = nest_.loops[0];
    const Sym offset = withoutWraps(first.offset), rate = offset.coefficientOf(loop.index);
    if (!first.base.invariant() || rate == 0 || !rate.invariant() ||
        !(offset - rate * loop.index).invariant())
      return std::nullopt;
    const Sym next = offset + rate * loop.step;
    const std::vector<const Access *> near = neighboursOf(first);
    const auto isWrite = [](const Access *one) { return one->kind != Access::Read; };
    if (llvm::count_if(near, isWrite) != 1) return std::nullopt;
    const Access &write = **llvm::find_if(near, isWrite);
    const Expr *change = changeOf(write);
    if (withoutWraps(write.offset) != next || write.type != first.type || !write.path.empty() ||
        write.partial || !write.loops.empty() || !change || sumOf(first) != change)
      return std::nullopt;

    Total &total = totals_.emplace_back(first);
    Reached reached;
    const Stmt *stray = followValue(tree_, change, reached);
    for (const Access *read : near) {
      const Sym place = withoutWraps(read->offset);
      if (place == offset) taken_.insert(read);
      // Its own element has its old value until the write.
      if (stray || read == &first || read == &write || (place == next && read < &write)) continue;
      const bool isTotal = (place == offset || place == next) && read->type == first.type;
      stray = isTotal ? follow(*read, reached) : read->source;
    }
    if (!stray && !reached.placements.empty()) stray = *reached.placements.begin();
    if (stray) return Refusal{{Reason::TotalUse, nameOf(total)}, stray};
    sums_.insert(&write);
    stores_.insert(reached.stores.begin(), reached.stores.end());
    return std::nullopt;
  }

  /// Whether the assignment is to memory that the rest of the iteration does not read, and is no total.
  bool goesNoFurther(const Stmt *store) const {
    bool found = false;
    for (const Access &write : accesses_) {
      if (write.kind == Access::Read || changeOf(write) != store) continue;
      found = true;
      if (sums_.contains(&write) || (taken_.contains(&write) && !placed_.contains(&write))) return false;
      for (const Access *read : neighboursOf(write))
        if (read->kind == Access::Read && (read > &write || sharedLoops(*read, write) > 0)) return false;
    }
    return found;
  }

  std::optional<Refusal> findSlots(Total &total, const std::vector<Access> &exact,
                                   const std::vector<const Access *> &changes,
                                   const std::set<const Stmt *> &placements) {
    std::vector<Step> steps;
    // What one iteration may add.
    Sym most = 0;
    for (const Access *write : changes) {
      const std::int64_t size = sizeOf(changeOf(*write));
      if (size <= 0 || !write->stored || write->width < 4)
        return Refusal{{Reason::TotalSlots, nameOf(total)}, changeOf(*write)};
      steps.push_back({write, plain(*write->stored) - size, size});
      most = most + (write->loops.empty() ? Sym(size) : Sym::unknown());
    }
    const auto isPlaced = [&](const Access &access) {
      return access.kind != Access::Read && placements.contains(changeOf(access));
    };
    std::map<Sym, std::vector<const Access *>> byBase;
    std::set<const Stmt *> unseen = placements;
    for (const Access &write : exact) {
      if (!isPlaced(write)) continue;
      byBase[write.base].push_back(&write);
      unseen.erase(changeOf(write));
    }
    if (!unseen.empty()) return Refusal{{Reason::TotalSlots, nameOf(total)}, *unseen.begin()};
    for (const Access &write : accesses_)
      if (isPlaced(write)) placed_.insert(*taken_.insert(&write).first);

    // In the order of the code, so that the footprint is the same in every compilation.
    for (const Access &first : exact) {
      std::vector<const Access *> writes =
          isPlaced(first) ? byBase[first.base] : std::vector<const Access *>();
      if (!llvm::is_contained(writes, &first)) continue;
      // Members of one slot go together. Arrays that are members of one struct do not.
      std::optional<Access> slots = fit(writes, steps);
      if (!slots) std::erase_if(writes, [&](const Access *write) { return !write->mayOverlap(first); });
      if (!slots) slots = fit(writes, steps);
      if (!slots) return Refusal{{Reason::TotalSlots, nameOf(total)}, first.source};
      std::erase_if(byBase[first.base],
                    [&](const Access *write) { return llvm::is_contained(writes, write); });
      if (auto refusal = addSlots(total, *slots, writes, most)) return refusal;
    }
    return std::nullopt;
  }

  /// If each write lies in slots that a step moves past whenever it happens: the slot for the value 0. Then
  /// no two iterations write the same slot.
  static std::optional<Access> fit(const std::vector<const Access *> &writes,
                                   const std::vector<Step> &steps) {
    const auto term = llvm::find_if(steps[0].before.terms(), [](const Sym::Term &one) {
      return one.coefficient == 1 && one.factors.size() == 1;
    });
    if (term == steps[0].before.terms().end() || !writes[0]->base.invariant()) return std::nullopt;
    const std::int64_t width =
        plain(writes[0]->offset).coefficientOf(term->factors[0]).constant().value_or(0);
    const auto extentAfter = [&](const Access *write, const Step &step) {
      return extentOf(plain(write->offset) - step.before * width, write->width);
    };
    const auto fitsAt = [&](Sym origin) {
      return llvm::all_of(writes, [&](const Access *write) {
        return llvm::any_of(steps, [&](const Step &step) {
          const auto extent = extentAfter(write, step);
          return extent && happensWith(*step.write, *write) &&
                 sharedLoops(*step.write, *write) == step.write->loops.size() &&
                 origin.gapTo(extent->first) >= 0 && extent->second.gapTo(origin + width * step.size) >= 0;
        });
      });
    };
    for (const Access *write : width > 0 ? writes : std::vector<const Access *>())
      for (const Step &step : steps)
        if (const auto extent = extentAfter(write, step);
            extent && extent->first.invariant() && fitsAt(extent->first)) {
          Access slot = *writes[0];
          std::tie(slot.offset, slot.width) = std::pair(extent->first, width);
          return slot;
        }
    return std::nullopt;
  }

  std::optional<Refusal> addSlots(Total &total, Access slots, const std::vector<const Access *> &writes,
                                  Sym most) {
    // Whole slots change hands, so the members that the loop leaves alone count too.
    if (llvm::any_of(writes, [&](const Access *write) { return write->field != slots.field; }) ||
        writes[0]->width < slots.width)
      slots.field = nullptr;
    bool isRead = false;
    for (const Access *write : writes) {
      if (write->cannotTravel || write->sharesBytes || (write->amidPointers && !slots.field))
        return Refusal{{Reason::CannotTravel, scope_.textOf(write->source)}, write->source};
      for (const Access *other : neighboursOf(slots)) {
        if (other->address() == total.access.address()) continue;
        const bool isOwn =
            llvm::any_of(writes, [&](const Access *one) { return one->source == other->source; });
        const auto placed = llvm::find_if(accesses_, [&](const Access &one) {
          return one.kind != Access::Read && one.source == write->source;
        });
        const bool comesFirst =
            placed != accesses_.end() && other < &*placed && sharedLoops(*other, *placed) == 0;
        if (other->kind == Access::Read ? !comesFirst : !isOwn)
          return Refusal{
              {Reason::UnboundedDistance, scope_.textOf(other->source)}, other->source, write->source};
        isRead |= other->kind == Access::Read;
      }
    }
    Interpreter before = scope_.interpreter({});
    Value counter = total.access.address();
    counter.field = total.access.field;
    if (const VarDecl *variable = interpreter_.names().variableAt(total.access.base))
      before.addressOf(variable);
    const Sym start = before.load(counter, objectOf(total.access)->getType(), total.access.source).sym;
    const Sym count = interpreter_.loopValue(FootprintArgument::Count, 0, context_.LongTy);
    const Sym last = most.constant() ? start + most * count - 1 : Sym::unknown();
    slots.offset = slots.offset + Sym::range(start, last, 1, 1) * slots.width;
    total.slots.emplace_back(std::move(slots), isRead);
    return std::nullopt;
  }

  Scope &scope_;
  const ASTContext &context_;
  Interpreter &interpreter_;
  const Directive &directive_;
  const LoopNest &nest_;
  std::vector<Access> &accesses_;
  const Tree tree_;
  std::vector<Total> totals_;
  /// Of `accesses_`: those that the totals stand for, those of them that fill slots, and the writes of totals
  /// in arrays.
  std::set<const Access *> taken_, placed_, sums_;
  std::set<const Stmt *> stores_;
};

} // namespace

std::variant<std::vector<Total>, Refusal> takeTotals(Scope &scope, Interpreter &interpreter,
                                                     const Directive &directive, const LoopNest &nest,
                                                     std::vector<Access> &accesses) {
  return Totals(scope, interpreter, directive, nest, accesses).take();
}

} // namespace hpdlc
