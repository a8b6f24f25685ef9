#include "dependence/Distances.h"

#include <algorithm>

namespace hpdlc {
namespace {

bool isUniform(Sym value) { return !value.has(Sym::Iterated | Sym::Uncertain); }

/// Sizes are not negative, so a sum of them is not. Only the symbols in `sizes` are known to be sizes.
bool isNotNegative(Sym value, const std::set<Sym> &sizes) {
  return std::ranges::all_of(value.terms(), [&](const Sym::Term &term) {
    return term.coefficient > 0 &&
           std::ranges::all_of(term.factors, [&](Sym factor) { return sizes.contains(factor); });
  });
}

/// The least and greatest value of an inner variable, or of a subscript that is held inside its dimension.
std::optional<std::pair<Sym, Sym>> boundsOf(Sym atom) {
  if (atom.is(Fn::Max) && atom.operands()[0].constant() && atom.operands()[1].is(Fn::Min) &&
      atom.operands()[1].operands()[1].invariant())
    return std::pair(atom.operands()[0], atom.operands()[1].operands()[1]);
  if (atom.kind() != Sym::Range || !atom.operands()[2].constant()) return std::nullopt;
  const bool up = *atom.operands()[2].constant() > 0;
  Sym low = atom.operands()[!up], high = atom.operands()[up];
  // A triangle starts inside the square around it.
  const bool rises = std::ranges::all_of(withoutWraps(low).terms(),
                                         [](const Sym::Term &term) { return term.coefficient > 0; });
  if (!low.invariant() && !low.has(Sym::Uncertain) && rises) low = 0;
  if (!low.invariant() || !high.invariant()) return std::nullopt;
  return std::pair(low, high);
}

} // namespace

std::optional<std::int64_t> certainDistance(const Access &write, const Access &other,
                                            const Iterations &loop) {
  if (write.partial || other.partial || write.declared || other.declared) return std::nullopt;
  Sym a = withoutWraps(write.offset), b = withoutWraps(other.offset);
  if (write.base != other.base) {
    // The same element of two rows of one table.
    if (a != b || write.base.kind() != Sym::Load || other.base.kind() != Sym::Load ||
        write.base.operands()[0] != other.base.operands()[0] || !isUniform(a))
      return std::nullopt;
    a = withoutWraps(write.base.operands()[1]);
    b = withoutWraps(other.base.operands()[1]);
  } else if (!write.base.invariant()) {
    return std::nullopt;
  }
  const Sym rate = a.coefficientOf(loop.index);
  const Sym rest = (a - rate * loop.index).rewrite([&](Sym atom) {
    return atom.kind() == Sym::Index && atom != loop.index ? Sym(0) : atom;
  });
  if (rate == 0 || !rate.invariant() || !isUniform(rest)) return std::nullopt;
  const auto steps = quotient(a - b, rate * loop.step);
  if (!steps || !steps->constant() || *steps == 0) return std::nullopt;
  const std::int64_t distance = *steps->constant();
  const bool looksBack = (distance > 0) == (loop.step.constant().value_or(1) > 0);

  // The only guard that cannot hide the dependence is the one that keeps the subscript in bounds.
  auto harmless = [&](Sym condition) {
    if (condition.kind() == Sym::Runs) return isUniform(condition);
    const bool negated = condition.is(Fn::Not);
    Sym core = negated ? condition.operands()[0] : condition;
    if (core.is(Fn::Eq) && negated)
      return withoutWraps(core.operands()[0]) == loop.index && core.operands()[1] == 0;
    if (!core.is(Fn::Lt) && !core.is(Fn::Ult)) return false;
    const Sym gap = withoutWraps(core.operands()[1] - core.operands()[0]) * (negated ? -1 : 1);
    const auto near = (gap - loop.index).constant();
    return looksBack && near && *near >= -std::abs(distance) && write.path.size() <= other.path.size();
  };
  if (!std::ranges::all_of(write.path, harmless) || !std::ranges::all_of(other.path, harmless))
    return std::nullopt;
  return distance;
}

std::optional<std::array<Sym, 3>> orbitOf(const Access &access, const Iterations &loop) {
  const bool row = !access.base.invariant();
  if (access.partial || access.declared || (row && access.base.kind() != Sym::Load)) return std::nullopt;
  const Sym place = withoutWraps(row ? access.base.operands()[1] : access.offset),
            unit = place.coefficientOf(loop.index) * loop.step;
  if (unit.terms().size() != 1) return std::nullopt;
  // Of all the places that are a whole number of steps away, take the one whose coefficient is the least
  // above zero.
  const Sym::Term &step = unit.terms()[0];
  const auto term = std::ranges::find(place.terms(), step.factors, &Sym::Term::factors);
  const std::int64_t held = term == place.terms().end() ? 0 : term->coefficient,
                     size = std::abs(step.coefficient);
  const std::int64_t steps = (held - (held % size + size) % size) / step.coefficient;
  return std::array{row ? access.base.operands()[0] : access.base, row ? withoutWraps(access.offset) : Sym(0),
                    place - unit * steps};
}

bool stayApart(llvm::ArrayRef<const Access *> accesses, const std::vector<Iterations> &loops) {
  Access hull = *accesses.front();
  std::int64_t low = 0, high = 0;
  for (const Access *one : accesses) {
    const auto gap = hull.offset.gapTo(one->offset);
    if (!gap || one->base != hull.base) return false;
    low = std::min(low, *gap);
    high = std::max(high, *gap + one->width);
  }
  hull.width = high - low;
  return staysApart(hull, loops);
}

bool staysApart(const Access &access, const std::vector<Iterations> &loops) {
  // Two entries of a table of pointers may lead to the same place.
  if (!access.base.invariant()) return false;
  const Sym offset = withoutWraps(access.offset);

  struct Axis {
    Sym stride, span;
    bool shared;
  };
  std::vector<Axis> axes;
  std::set<Sym> sizes, seen;
  for (const Sym::Term &term : offset.terms())
    for (Sym atom : term.factors) {
      if (atom.invariant() || !seen.insert(atom).second) continue;
      Sym stride = offset.coefficientOf(atom), span;
      const auto loop = std::ranges::find(loops, atom, &Iterations::index);
      if (loop != loops.end()) {
        stride = stride * loop->step;
        span = withoutWraps(loop->count) - 1;
      } else if (const auto bounds = boundsOf(atom)) {
        span = bounds->second - bounds->first;
      } else {
        return false;
      }
      if (stride == 0 || !stride.invariant()) return false;
      if (stride.terms()[0].coefficient < 0) stride = stride * -1;
      span.forEachAtom([&](Sym size) { sizes.insert(size); });
      axes.push_back({stride, span, loop != loops.end()});
    }
  if (std::ranges::count(axes, true, &Axis::shared) != static_cast<std::ptrdiff_t>(loops.size()))
    return false;

  // The subscripts of a variable-length array stay in their own dimensions, whose sizes tell them apart.
  const auto dimensionOf = [](const Axis &axis) {
    Sym size = 0;
    axis.stride.forEachAtom([&](Sym atom) { size = atom.is(Sym::ArrayBytes) ? atom : size; });
    return size;
  };
  const auto fillsDimension = [&](const Axis &axis) {
    return dimensionOf(axis) != 0 && axis.stride.terms().size() == 1 &&
           axis.stride.terms()[0].factors.size() == 1 &&
           std::ranges::count(axes, dimensionOf(axis), dimensionOf) == 1;
  };
  if (!loops.empty() &&
      std::ranges::all_of(axes, [&](const Axis &axis) { return !axis.shared || fillsDimension(axis); }))
    return true;
  if (loops.size() == 1) {
    const Axis own = *std::ranges::find(axes, true, &Axis::shared);
    std::erase_if(axes, [&](const Axis &axis) { return dimensionOf(axis) != dimensionOf(own); });
  }

  // In some order, each axis must step over everything inside it, from the innermost shared one outwards.
  std::vector<std::size_t> order(axes.size());
  for (std::size_t k = 0; k < order.size(); k++) order[k] = k;
  if (axes.size() > 5) return false;
  do {
    Sym extent = access.width;
    bool inside = true, nested = true;
    for (std::size_t k : order) {
      inside &= !axes[k].shared;
      nested &= inside || isNotNegative(axes[k].stride - extent, sizes);
      extent = extent + axes[k].stride * axes[k].span;
    }
    if (nested) return true;
  } while (std::ranges::next_permutation(order).found);
  return false;
}

bool hasOwnRow(const Access &access, const std::vector<Iterations> &loops) {
  if (access.base.kind() != Sym::Load || access.base.invariant()) return false;
  Access entry = access, element = access;
  entry.base = access.base.operands()[0];
  entry.offset = access.base.operands()[1];
  entry.width = 1;
  element.base = 0;
  const std::vector<Iterations> outer{loops[0]}, inner(loops.begin() + 1, loops.end());
  return (staysApart(entry, outer) || hasOwnRow(entry, outer)) &&
         (inner.empty() || staysApart(element, inner));
}

bool isPinned(const Access &access, const Iterations &loop) {
  return std::ranges::any_of(access.path, [&](Sym condition) {
    if (!condition.is(Fn::Eq)) return false;
    const Sym gap = withoutWraps(condition.operands()[0] - condition.operands()[1]),
              rate = gap.coefficientOf(loop.index);
    return rate.constant() && rate != 0 && (gap - rate * loop.index).invariant();
  });
}

bool areUniform(const std::vector<const Access *> &writes) {
  std::map<Sym, std::set<std::vector<Sym>>> certain;
  for (const Access *write : writes)
    if (!write->partial || write->alike) certain[write->address()].insert(write->path);
  // The two arms of a branch together are as certain as the branch.
  for (auto &[address, paths] : certain)
    for (bool grew = true; grew;) {
      grew = false;
      for (std::vector<Sym> path : std::set(paths)) {
        if (path.empty()) continue;
        path.back() = negation(path.back());
        if (paths.contains(path)) grew |= paths.emplace(path.begin(), path.end() - 1).second;
      }
    }
  return std::ranges::all_of(writes, [&](const Access *write) {
    return isUniform(write->address()) &&
           std::ranges::any_of(certain[write->address()], [&](const std::vector<Sym> &path) {
             return path.size() <= write->path.size() &&
                    std::equal(path.begin(), path.end(), write->path.begin()) &&
                    std::ranges::all_of(path, isUniform);
           });
  });
}

bool isUnbounded(Sym offset) {
  constexpr std::int64_t widestTable = 16; // Offsets that differ by less make a halo.
  if (!offset.has(Sym::Uncertain)) return false;
  for (const Sym::Term &term : offset.terms())
    for (Sym atom : term.factors) {
      const std::vector<Sym> &parts = atom.operands();
      const bool table =
          atom.kind() == Sym::Load && !parts[0].has(Sym::Distinct) && !parts[1].has(Sym::Distinct);
      const auto bounds = atom.is(Fn::Max) ? boundsOf(atom) : std::nullopt;
      if (bounds && (bounds->second - bounds->first).constant().value_or(widestTable) < widestTable) continue;
      if (!atom.has(Sym::Uncertain) || (table && !isUnbounded(parts[1]))) continue;
      if (atom.kind() == Sym::Unknown || atom.kind() == Sym::Load) return true;
      if (std::any_of(parts.begin() + atom.is(Fn::Select), parts.end(), isUnbounded)) return true;
    }
  return false;
}

} // namespace hpdlc
