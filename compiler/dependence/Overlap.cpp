#include "dependence/Overlap.h"

#include <algorithm>
#include <array>

namespace hpdlc {
namespace {

/// The offset at the first or the last value of every inner loop, with all that is unknown taken as 0.
Sym endOf(const Access &access, int which) {
  static std::map<Sym, Sym> known[2];
  const auto [end, added] = known[which].try_emplace(access.offset);
  if (!added) return end->second;
  return end->second = withoutWraps(access.offset).rewrite([&](Sym atom) {
    return atom.kind() == Sym::Range ? atom.operands()[which] : atom.kind() == Sym::Unknown ? Sym(0) : atom;
  });
}

/// Whether it leaves no gap between its ends.
bool isDense(const Access &access) {
  const Sym offset = withoutWraps(access.offset);
  int ranges = 0;
  bool dense = true;
  offset.forEachAtom([&](Sym atom) {
    if (atom.kind() == Sym::Range)
      dense &= ++ranges == 1 && atom.operands()[2] == 1 && offset.coefficientOf(atom) == access.width;
  });
  return dense;
}

/// Whether an end of `inner` is an end of `outer`, or lies between them.
bool endsIn(const Access &inner, const Access &outer) {
  const auto touches = [&](std::optional<std::int64_t> gap) {
    return gap && *gap < outer.width && -*gap < inner.width;
  };
  const bool open = inner.offset.has(Sym::Uncertain) || outer.offset.has(Sym::Uncertain);
  if (open) return touches((endOf(inner, 0) - endOf(outer, 0)).constant());
  return std::ranges::any_of(std::array{0, 1}, [&](int which) {
    const auto fromFirst = (endOf(inner, which) - endOf(outer, 0)).constant();
    const auto fromLast = (endOf(inner, which) - endOf(outer, 1)).constant();
    return touches(fromFirst) || touches(fromLast) ||
           (isDense(outer) && fromFirst.value_or(0) > 0 && fromLast.value_or(0) < 0);
  });
}

/// Tables of rows that different loops walk are the same table.
Sym rowsOf(const Access &access) {
  return withoutWraps(access.base).rewrite([](Sym atom) {
    return atom.kind() == Sym::Range ? atom.operands()[0] : atom;
  });
}

} // namespace

bool isUnconditional(const Access &access) {
  return std::ranges::all_of(access.path, [](Sym condition) { return condition.kind() == Sym::Runs; });
}

Meeting meeting(const Access &a, const Access &b) {
  if (rowsOf(a) != rowsOf(b) || (a.field && b.field && a.field != b.field) || !(endsIn(a, b) || endsIn(b, a)))
    return Meeting::Unlikely;
  const auto isCertain = [](const Access &one) {
    return isUnconditional(one) && !one.declared && !one.address().has(Sym::Uncertain);
  };
  return isCertain(a) && isCertain(b) ? Meeting::Certain : Meeting::Likely;
}

bool mayBeSetThroughAlias(const Access &read, llvm::ArrayRef<Access> accesses,
                          const Interpreter &interpreter) {
  const Names &names = interpreter.names();
  const auto isHidden = [&](Sym base) {
    const clang::VarDecl *variable = names.variableAt(base);
    return names.isVariable(base) && variable && variable->hasLocalStorage() &&
           !interpreter.program().escapes(variable);
  };
  const auto maySet = [&](const Access &write) {
    return write.kind == Access::Write && write.base != read.base && !write.address().has(Sym::Distinct) &&
           !isHidden(write.base) && !(names.isVariable(write.base) && names.isVariable(read.base));
  };
  return !isHidden(read.base) && std::any_of(accesses.begin(), &read, maySet);
}

bool mayReachBeyond(const Access &read, const std::vector<const Access *> &writes) {
  const auto isFixed = [](const Access *one) {
    return !one->offset.has(Sym::Uncertain) && endOf(*one, 0).invariant() && endOf(*one, 1).invariant();
  };
  if (!isFixed(&read)) return false;
  std::vector<std::pair<Sym, std::int64_t>> ends;
  for (const Access *write : writes) {
    if (!isFixed(write)) return false;
    for (const int which : {0, 1}) ends.emplace_back(endOf(*write, which), write->width);
  }
  const auto liesWithin = [&](Sym first, Sym last) {
    bool above = false, below = false;
    for (const auto &[end, width] : ends) {
      above |= end.gapTo(first).value_or(-1) >= 0;
      below |= last.gapTo(end).value_or(INT_MIN) + width >= read.width;
    }
    return above && below && first.gapTo(last).value_or(0) >= 0;
  };
  return !liesWithin(endOf(read, 0), endOf(read, 1)) && !liesWithin(endOf(read, 1), endOf(read, 0));
}

bool haveSameEnds(const Access &a, const Access &b) {
  const auto end = [](const Access &access, int which) {
    return withoutWraps(access.offset).rewrite([&](Sym atom) {
      return atom.kind() == Sym::Range ? atom.operands()[which] : atom;
    });
  };
  return end(a, 0) == end(b, 0) && end(a, 1) + a.width == end(b, 1) + b.width;
}

bool coincide(const Access &a, const Access &b) {
  return a.base == b.base && !a.address().has(Sym::Uncertain) && !b.address().has(Sym::Uncertain) &&
         isDense(a) && isDense(b) && endOf(a, 0) == endOf(b, 0) &&
         endOf(a, 1) + a.width == endOf(b, 1) + b.width;
}

} // namespace hpdlc
