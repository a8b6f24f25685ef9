// A read can see what a write of an earlier iteration has left, unless its own iteration has set all the
// bytes that the two have in common.
#include "dependence/Leftovers.h"

#include "dependence/Condense.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/RecordLayout.h>
#include <llvm/ADT/STLExtras.h>

namespace hpdlc {
namespace {

/// The offset, without the conversions that no subscript of a work array is large enough to notice.
Sym plainOffset(const Access &access) {
  return access.offset.rewrite(
      [](Sym atom) { return atom.is(Fn::Wrap) && atom.type().bits() >= 32 ? atom.operands()[0] : atom; });
}

/// How many inner loops stand around both. The ranges of those have one value, that of the current round.
std::int64_t commonDepth(const Access &a, const Access &b) {
  return std::ranges::mismatch(a.loops, b.loops).in1 - a.loops.begin();
}

/// Models number their ranges below 0.
bool isFree(Sym atom, std::int64_t depth) {
  return atom.kind() == Sym::Range ? atom.tag() > depth || atom.tag() < 0
                                   : atom.is(Fn::FftIn) || atom.is(Fn::FftOut) || atom.is(Fn::FftSpoilt);
}

bool hasAtom(Sym value, llvm::function_ref<bool(Sym)> test) {
  bool found = false;
  value.forEachAtom([&](Sym atom) { found |= test(atom); });
  return found;
}

bool hasFree(Sym value, std::int64_t depth) {
  return hasAtom(value, [&](Sym atom) { return isFree(atom, depth); });
}

/// The least or the greatest value over the rounds of the deeper loops.
std::optional<Sym> extremeOf(Sym value, bool greatest, std::int64_t depth) {
  std::optional<Sym> range;
  value.forEachAtom([&](Sym atom) {
    if (isFree(atom, depth) && (!range || atom.tag() > range->tag())) range = atom;
  });
  if (!range) return value;
  if (range->kind() != Sym::Range) return std::nullopt;
  const Sym scale = value.coefficientOf(*range), rest = value - scale * *range;
  const auto stride = (scale * range->operands()[2]).constant();
  if (!stride || rest.mentions(*range)) return std::nullopt;
  return extremeOf(rest + scale * range->operands()[greatest == (*stride > 0)], greatest, depth);
}

bool isAtMost(Sym a, Sym b) {
  const auto least = extremeOf(b - a, false, 0);
  return least && least->constant().value_or(-1) >= 0;
}

/// From `start` on, `width` bytes, repeated along each axis.
struct Box {
  Sym start, width;
  /// Strides and counts.
  std::multiset<std::pair<Sym, Sym>> axes = {};

  bool operator==(const Box &) const = default;
};

/// With `earlier`, the innermost common loop counts too, up to its last round before the current one.
std::optional<Box> boxOf(const Access &access, std::int64_t width, std::int64_t depth, bool earlier = false) {
  const Sym offset = plainOffset(access);
  const auto moves = [&](Sym value) { return hasFree(value, depth - earlier); };
  Box box{0, width};
  Sym rest = offset;
  std::set<std::int64_t> loops;
  for (const Sym::Term &term : offset.terms())
    for (const Sym range : term.factors) {
      const Sym scale = rest.coefficientOf(range);
      if (range.kind() != Sym::Range || !moves(range) || scale == 0) continue;
      const auto step = range.operands()[2].constant();
      if (!step || !loops.insert(range.tag()).second || moves(scale) || llvm::any_of(range.operands(), moves))
        return std::nullopt;
      const Sym first = range.operands()[0], end = range.tag() == depth ? range : range.operands()[1] + *step;
      const Sym rounds =
          std::abs(*step) == 1 ? (end - first) * *step : Sym::apply(Fn::Div, {end - first, *step});
      const bool falls = (scale * *step).constant().value_or(*step) < 0;
      rest = rest - scale * range;
      box.start = box.start + scale * (falls ? first + (rounds - 1) * *step : first);
      box.axes.emplace(scale * (falls ? -*step : *step), rounds);
    }
  if (moves(rest) || (earlier && !loops.contains(depth))) return std::nullopt;
  box.start = box.start + rest;
  return box;
}

/// Joins the axes that leave no gaps.
Box packed(Box box) {
  const auto axis = llvm::find_if(box.axes, [&](const auto &one) { return one.first == box.width; });
  if (axis == box.axes.end()) return box;
  box.width = box.width * axis->second;
  box.axes.erase(axis);
  return packed(box);
}

/// One write for two that make it in the two arms of a branch.
std::optional<Access> inBothArms(const Access &a, Access b) {
  if (a.offset != b.offset || a.width != b.width || a.partial || b.partial) return std::nullopt;
  std::vector<Sym> onlyA = a.path, onlyB = b.path;
  std::erase_if(onlyA, [&](Sym condition) { return llvm::is_contained(b.path, condition); });
  std::erase_if(onlyB, [&](Sym condition) { return llvm::is_contained(a.path, condition); });
  if (onlyA.empty() || conjunction(onlyB) != negation(conjunction(onlyA))) return std::nullopt;
  std::erase_if(b.path, [&](Sym condition) { return llvm::is_contained(onlyB, condition); });
  return b;
}

/// The lower or upper bounds that are known of some bytes.
using Bounds = std::vector<Sym>;

class Proof {
public:
  Proof(llvm::ArrayRef<Access> accesses, std::optional<std::int64_t> size) : size_(size) {
    for (const Access &access : accesses) {
      accesses_.push_back(access);
      for (std::size_t k = accesses_.size() - 1; access.kind == Access::Write && k-- > 0;)
        if (const auto both = accesses_[k].kind == Access::Write ? inBothArms(accesses_[k], accesses_.back())
                                                                 : std::nullopt)
          accesses_.push_back(*both);
    }
  }

  std::optional<std::vector<Access>> leftovers() {
    for (const Access &read : accesses_) {
      if (read.kind == Access::Write || read.written == Written::Yes || read.declared) continue;
      for (const Access &write : accesses_)
        if (write.kind != Access::Read && !write.declared && write.mayOverlap(read) && !check(read, write))
          return std::nullopt;
    }
    return std::move(doubts_);
  }

private:
  /// A model may log what a call writes before what it reads.
  static bool precedes(const Access &write, const Access &read) {
    return &write < &read && write.source != read.source;
  }

  /// Whether every iteration sets the same bytes by it, and all of them before the read.
  static bool isRepeated(const Access &write, const Access &read) {
    const std::int64_t depth = commonDepth(write, read);
    const auto varies = [&](Sym value) {
      return value.has(Sym::Iterated | Sym::Uncertain) ||
             hasAtom(value, [&](Sym atom) { return atom.kind() == Sym::Range && !isFree(atom, depth); });
    };
    return write.kind == Access::Write && precedes(write, read) && (!write.partial || write.alike) &&
           !varies(write.offset) && llvm::none_of(write.path, [&](Sym condition) {
             return varies(condition.kind() == Sym::Runs ? condition.operands()[0] : condition);
           });
  }

  /// Whether the setter happens for all its offsets, if the read happens and the write ever does.
  static bool isSure(const Access &setter, const Access &read, const Access &write, std::int64_t depth) {
    return setter.kind == Access::Write && !setter.partial && llvm::all_of(setter.path, [&](Sym condition) {
             if (!hasFree(condition, depth) && llvm::is_contained(read.path, condition)) return true;
             if (condition.kind() == Sym::Runs) {
               // A loop with no rounds leaves a box empty, if that has an axis for it.
               const Sym counter = condition.operands()[1];
               if (hasAtom(counter, [&](Sym atom) {
                     return isFree(atom, depth) && counter.coefficientOf(atom) == 1 &&
                            setter.offset.coefficientOf(atom) != 0;
                   }))
                 return true;
               condition = condition.operands()[0];
             }
             const auto implies = [&](Sym other) {
               return (other.kind() == Sym::Runs ? other.operands()[0] : other) == condition;
             };
             return !condition.constant() && !hasFree(condition, depth) &&
                    (llvm::any_of(read.path, implies) ||
                     (condition.invariant() && llvm::any_of(write.path, implies)));
           });
  }

  /// What the read's own iteration has set by then.
  std::vector<Box> boxesBefore(const Access &read, const Access &write) const {
    std::vector<Box> boxes;
    for (const Access &setter : accesses_) {
      const std::int64_t depth = commonDepth(setter, read);
      // To a read of one member, it is as if the whole struct had been set.
      const clang::FieldDecl *field = setter.field == read.field ? read.field : Member();
      const bool isMember = field && field->getType()->isScalarType() && !field->isBitField();
      const std::int64_t width =
          isMember ? field->getASTContext().getASTRecordLayout(field->getParent()).getSize().getQuantity()
                   : setter.width;
      const auto add = [&](std::optional<Box> box) {
        if (!box) return;
        // As in `w[j][0] = x, w[j][1] = y`.
        const auto before = llvm::find_if(boxes, [&](const Box &one) {
          return !one.axes.empty() && one.axes == box->axes && one.start + one.width == box->start;
        });
        if (before != boxes.end()) boxes.push_back({before->start, before->width + box->width, box->axes});
        boxes.push_back(*box);
      };
      if (precedes(setter, read) && isSure(setter, read, write, depth)) add(boxOf(setter, width, depth));
      const auto variesWithRounds = [](Sym value) {
        return value.kind() != Sym::Runs && value.has(Sym::Uncertain);
      };
      if (depth > 0 && isSure(setter, read, write, depth - 1) && !variesWithRounds(setter.offset) &&
          llvm::none_of(setter.path, variesWithRounds))
        add(boxOf(setter, width, depth, true));
    }
    return boxes;
  }

  bool check(const Access &read, const Access &write) {
    if (isRepeated(write, read)) return true;
    const auto setsSame = [&](const Access &setter) {
      return setter.kind == Access::Write && precedes(setter, read) && !setter.partial &&
             setter.offset == read.offset && setter.width >= read.width &&
             llvm::all_of(setter.path,
                          [&](Sym condition) { return llvm::is_contained(read.path, condition); });
    };
    if (llvm::any_of(accesses_, setsSame)) return true;

    std::vector<Box> boxes = boxesBefore(read, write);
    const auto isSet = [&](const std::optional<Box> &box) { return box && llvm::is_contained(boxes, *box); };
    if (!write.offset.has(Sym::Iterated) && isSet(boxOf(write, write.width, 0))) return true;
    for (std::int64_t depth = 0; depth <= std::ssize(read.loops); depth++)
      if (isSet(boxOf(read, read.width, depth))) return true;
    for (Box &box : boxes) box = packed(box);
    std::erase_if(boxes, [](const Box &box) { return !box.axes.empty(); });

    Bounds lows, highs;
    const auto bound = [&](const Access &access, std::int64_t depth, bool mayVary) {
      for (const bool upper : {false, true})
        if (const auto end = extremeOf(plainOffset(access), upper, depth);
            end && (mayVary || end->invariant()))
          (upper ? highs : lows).push_back(*end + (upper ? access.width : 0));
    };
    bound(read, std::ssize(read.loops), true);
    bound(read, 0, true);
    bound(write, 0, false);
    if (size_) {
      lows.emplace_back(0);
      highs.emplace_back(*size_);
    }
    const auto reachesTop = [&](Sym end) {
      return llvm::any_of(highs, [&](Sym high) { return isAtMost(high, end); });
    };
    if (llvm::any_of(lows, [&](Sym low) { return llvm::any_of(endsFrom(low, boxes), reachesTop); }))
      return true;

    // The rest is for the runtime, which can compare numbers that stay the same during the loop.
    std::erase_if(boxes, [](const Box &box) { return !box.start.invariant() || !box.width.invariant(); });
    if (boxes.empty()) return false;
    Sym start = boxes[0].start;
    for (const Box &box : boxes) start = isAtMost(box.start, start) ? box.start : start;
    Sym end = start;
    for (const Sym other : endsFrom(start, boxes)) end = Sym::apply(Fn::Max, {end, other});
    return doubt(write, tightest(lows, Fn::Max), start) && doubt(write, end, tightest(highs, Fn::Min));
  }

  /// The ends of stretches with no gap that begin at `start`.
  static Bounds endsFrom(Sym start, std::vector<Box> boxes) {
    Bounds ends{start};
    for (std::size_t k = 0; k < ends.size(); k++)
      std::erase_if(boxes, [&](const Box &box) {
        const bool joins = isAtMost(box.start, ends[k]);
        if (joins) ends.push_back(box.start + box.width);
        return joins;
      });
    return ends;
  }

  static Sym tightest(const Bounds &bounds, Fn choose) {
    std::optional<Sym> best;
    for (const Sym bound : bounds)
      if (bound.invariant()) best = best ? Sym::apply(choose, {*best, bound}) : bound;
    return best ? *best : Sym::unknown();
  }

  /// Returns false if there certainly are such bytes.
  bool doubt(const Access &write, Sym begin, Sym end) {
    if (const auto size = begin.gapTo(end)) return *size <= 0;
    const auto key = [](Sym bound) { return bound.invariant() ? std::optional(bound) : std::nullopt; };
    if (!seen_.emplace(key(begin), key(end)).second) return true;
    doubts_.push_back({.kind = Access::Write,
                       .base = write.base,
                       .offset = Sym::range(begin, end - 1, 1, INT_MIN),
                       .type = write.type,
                       .partial = true,
                       .source = write.source});
    return true;
  }

  std::optional<std::int64_t> size_;
  std::vector<Access> accesses_, doubts_;
  std::set<std::pair<std::optional<Sym>, std::optional<Sym>>> seen_;
};

std::optional<std::int64_t> sizeOf(const clang::VarDecl *variable) {
  const clang::QualType type = variable ? variable->getType() : clang::QualType();
  if (!variable || type->isReferenceType() || type->isIncompleteType() || !type->isConstantSizeType())
    return std::nullopt;
  return variable->getASTContext().getTypeSizeInChars(type).getQuantity();
}

} // namespace

std::optional<std::vector<Access>> leftoversIn(llvm::ArrayRef<Access> accesses, Sym base,
                                               const clang::VarDecl *variable) {
  // The time grows with the cube of their number.
  constexpr std::size_t most = 200;
  std::vector<Access> own;
  llvm::copy_if(accesses, std::back_inserter(own), [&](const Access &one) {
    return one.base == base && (one.kind != Access::Read || one.written != Written::Yes);
  });
  if (llvm::all_of(own, [](const Access &one) { return one.kind == Access::Write; }))
    return std::vector<Access>();
  dropRepetitions(own);
  return own.size() > most ? std::nullopt : Proof(own, sizeOf(variable)).leftovers();
}

bool setsAllThatItReads(llvm::ArrayRef<Access> accesses, Sym base, const clang::VarDecl *variable) {
  // It is as if each iteration ended with a write that may be anywhere.
  std::vector<Access> all;
  llvm::copy_if(accesses, std::back_inserter(all), [&](const Access &one) { return one.base == base; });
  all.push_back({.kind = Access::Write, .base = base, .offset = Sym::unknown(), .partial = true});
  const auto leftovers = leftoversIn(all, base, variable);
  return leftovers && leftovers->empty();
}

} // namespace hpdlc
