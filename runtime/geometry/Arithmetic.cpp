#include "geometry/Values.h"

#include <bit>
#include <numeric>

namespace hpdl::values {
namespace {

using Unsigned = std::uint64_t;

Values inexact(Values values) {
  values.exact = false;
  return values;
}

Values withExactness(Values values, bool exact) {
  values.exact = exact;
  return values;
}

/// The union of `each` over the boxes of `a`.
template <class Each> Values overBoxes(const Values &a, Each each) {
  if (a.empty()) return a;
  Values result = each(a.boxes[0]);
  result.exact = result.exact && a.exact;
  for (std::size_t k = 1; k < a.boxes.size(); ++k) result.unite(each(a.boxes[k]));
  return result;
}

Values addBoxes(Box sum, const Box &other) {
  Int last = 0;
  if (__builtin_add_overflow(sum.base, other.base, &sum.base) ||
      __builtin_add_overflow(sum.base, sum.span(), &last))
    return Values::unknown();
  for (Box::Axis axis : other.axes())
    if (!sum.extend(axis.stride, axis.count)) return Values::unknown();
  sum.openStride = std::gcd(sum.openStride, other.openStride);
  sum.openBelow |= other.openBelow;
  sum.openAbove |= other.openAbove;
  return {{sum}};
}

Values scaleBox(const Box &box, Int factor) {
  if (factor == 0) return Values::of(0);
  Box scaled{.openBelow = factor > 0 ? box.openBelow : box.openAbove,
             .openAbove = factor > 0 ? box.openAbove : box.openBelow};
  if (factor == noLow || __builtin_mul_overflow(box.base, factor, &scaled.base) ||
      __builtin_mul_overflow(box.openStride, std::abs(factor), &scaled.openStride))
    return Values::unknown();
  for (Box::Axis axis : box.axes())
    if (__builtin_mul_overflow(axis.stride, factor, &axis.stride) || !scaled.extend(axis.stride, axis.count))
      return Values::unknown();
  return {{scaled}};
}

Values scale(const Values &a, Int factor) {
  return overBoxes(a, [&](const Box &box) { return scaleBox(box, factor); });
}

Values clip(const Box &box, Int low, Int high) {
  if (low <= box.low() && box.high() <= high) return {{box}};
  return withExactness(
      Values::between(std::max(low, box.low()), std::min(high, box.high()), box.lattice(), box.base),
      box.depth <= 1 && !box.open());
}

bool isOpen(const Values &a) { return a.low() == noLow || a.high() == noHigh; }

/// Divides every value.
Int commonFactor(const Values &a) {
  return a.boxes[0].base == noLow ? 1 : std::gcd(a.lattice(), a.boxes[0].base);
}

Values floorDivide(const Values &a, Int positive) {
  return overBoxes(a, [&](const Box &box) -> Values {
    if (box.open())
      return Values::between(box.openBelow ? noLow : floorDiv(box.low(), positive),
                             box.openAbove ? noHigh : floorDiv(box.high(), positive));
    if (box.lattice() % positive != 0)
      return withExactness(Values::between(floorDiv(box.low(), positive), floorDiv(box.high(), positive)),
                           box.depth == 1 && box.lattice() < positive);
    Box quotient = box;
    quotient.base = floorDiv(box.base, positive);
    for (Box::Axis &axis : quotient.axis) axis.stride /= positive;
    return {{quotient}};
  });
}

Values floorModulo(const Values &a, Int positive) {
  return overBoxes(a, [&](Box box) {
    // An open side may have wrapped round, which keeps only a power of two of its stride.
    if (box.open()) return Values::between(0, positive - 1);
    if (box.span() >= positive || positive > noHigh / 2)
      return Values::between(0, positive - 1, std::gcd(box.lattice(), positive), box.base);
    box.base = floorMod(box.base, positive);
    Values result = clip(box, 0, positive - 1);
    box.base -= positive;
    result.unite(clip(box, 0, positive - 1));
    return result;
  });
}

/// C rounds towards zero, so the negative values go through `operation` as their magnitudes.
Values byMagnitude(const Values &a, Int positive, Values (*operation)(const Values &, Int)) {
  if (a.low() >= 0) return operation(a, positive);
  Values result = operation(overBoxes(a, [](const Box &box) { return clip(box, 0, noHigh); }), positive);
  const Values negative = overBoxes(a, [](const Box &box) { return clip(box, noLow, -1); });
  result.unite(scale(operation(scale(negative, -1), positive), -1));
  return result;
}

Values truth(bool canBeFalse, bool canBeTrue) {
  return canBeFalse && canBeTrue ? Values::between(0, 1) : Values::of(canBeTrue ? 1 : 0);
}

bool mayHold(const Values &a, Int value) {
  return std::ranges::any_of(a.boxes, [&](const Box &box) { return !clip(box, value, value).empty(); });
}

} // namespace

Values add(const Values &a, const Values &b) {
  return overBoxes(a,
                   [&](const Box &x) { return overBoxes(b, [&](const Box &y) { return addBoxes(x, y); }); });
}

Values subtract(const Values &a, const Values &b) { return add(a, scale(b, -1)); }

Values multiply(const Values &a, const Values &b) {
  if (a.empty() || b.empty()) return {};
  if (const auto factor = b.single()) return b.exact ? scale(a, *factor) : inexact(scale(a, *factor));
  if (a.single()) return multiply(b, a);
  Int stride = 0, low = noHigh, high = noLow;
  if (__builtin_mul_overflow(commonFactor(a), commonFactor(b), &stride)) return Values::unknown();
  if (isOpen(a) || isOpen(b)) return Values::between(noLow, noHigh, stride);
  for (Int x : {a.low(), a.high()})
    for (Int y : {b.low(), b.high()}) {
      Int corner = 0;
      if (__builtin_mul_overflow(x, y, &corner)) return Values::unknown();
      low = std::min(low, corner);
      high = std::max(high, corner);
    }
  return Values::between(low, high, stride);
}

Values range(const Values &first, const Values &last, const Values &step) {
  if (first.empty() || last.empty() || step.empty()) return {};
  const Int stride = std::gcd(first.lattice(), commonFactor(step)), anchor = first.boxes[0].base;
  Values result{{},
                first.exact && last.exact && step.exact && first.single() && last.single() && step.single()};
  if (step.high() > 0)
    result.unite(withExactness(Values::between(first.low(), last.high(), stride, anchor), true));
  if (step.low() < 0)
    result.unite(withExactness(Values::between(last.low(), first.high(), stride, anchor), true));
  if (mayHold(step, 0)) result.unite(inexact(first));
  return isOpen(result) ? inexact(result) : result;
}

Values divide(const Values &a, const Values &b) {
  if (a.empty() || b.empty()) return {};
  if (b.low() == noLow || (b.low() <= 0 && b.high() >= 0)) return Values::unknown();
  if (b.low() < 0) return scale(divide(a, scale(b, -1)), -1);
  Values quotient = byMagnitude(a, b.low(), floorDivide);
  if (b.single()) return b.exact ? quotient : inexact(quotient);
  quotient.unite(byMagnitude(a, b.high(), floorDivide));
  return Values::between(quotient.low(), quotient.high());
}

Values remainder(const Values &a, const Values &b) {
  if (a.empty() || b.empty()) return {};
  if (b.low() == noLow || b.single() == 0) return Values::unknown();
  const Int largest = std::max(std::abs(b.low()), std::abs(b.high()));
  if (!b.single())
    return Values::between(std::clamp<Int>(a.low(), 1 - largest, 0),
                           std::clamp<Int>(a.high(), 0, largest - 1));
  const Values rest = byMagnitude(a, largest, floorModulo);
  return b.exact ? rest : inexact(rest);
}

Values divideUnsigned(const Values &a, const Values &b) {
  if (a.empty() || b.empty()) return {};
  if (b.low() <= 0) return Values::unknown();
  if (a.low() >= 0) return divide(a, b);
  if (a.single() && b.single())
    return withExactness(Values::of(static_cast<Int>(static_cast<Unsigned>(a.low()) / b.low())),
                         a.exact && b.exact);
  return b.low() == 1 ? Values::unknown() : Values::between(0, static_cast<Int>(~Unsigned{0} / b.low()));
}

Values remainderUnsigned(const Values &a, const Values &b) {
  if (a.empty() || b.empty()) return {};
  if (b.low() < 0 || b.high() == 0) return Values::unknown();
  if (a.low() >= 0) return remainder(a, b);
  if (!b.single()) return Values::between(0, b.high() - 1);
  // A negative value is 2^64 less than what it stands for.
  const Values excess = Values::of(static_cast<Int>(-static_cast<Unsigned>(b.low()) % b.low()));
  Values same = overBoxes(a, [](const Box &box) { return clip(box, 0, noHigh); });
  same.unite(add(overBoxes(a, [](const Box &box) { return clip(box, noLow, -1); }), excess));
  return inexact(floorModulo(same, b.low()));
}

Values shiftRight(const Values &a, const Values &b) {
  if (a.empty() || b.empty()) return {};
  if (!b.single() || b.low() < 0 || b.low() > 62)
    return Values::between(std::min<Int>(a.low(), 0), std::max<Int>(a.high(), 0));
  const Values quotient = floorDivide(a, Int{1} << b.low());
  return b.exact ? quotient : inexact(quotient);
}

Values bitAnd(const Values &a, const Values &b) {
  if (a.empty() || b.empty()) return {};
  if (a.single() && b.single()) return withExactness(Values::of(a.low() & b.low()), a.exact && b.exact);
  if (a.single()) return bitAnd(b, a);
  if (const auto mask = b.single(); mask && *mask != noLow && *mask != noHigh) {
    if (*mask >= 0 && std::has_single_bit<Unsigned>(*mask + 1)) return inexact(floorModulo(a, *mask + 1));
    if (*mask < 0 && std::has_single_bit<Unsigned>(-*mask))
      return inexact(scale(floorDivide(a, -*mask), -*mask));
  }
  if (a.low() < 0 && b.low() < 0) return Values::unknown();
  return Values::between(0, std::min(a.low() >= 0 ? a.high() : noHigh, b.low() >= 0 ? b.high() : noHigh));
}

/// For an operation that rises with both operands. Box by box, so that clamping a stray value, such as the -1
/// of an index array, does not fill the gap to the rest.
static Values pairwise(const Values &a, const Values &b, Int (*operation)(Int, Int)) {
  Values result{{}, false};
  for (const Box &x : a.boxes)
    for (const Box &y : b.boxes)
      result.unite(Values::between(operation(x.low(), y.low()), operation(x.high(), y.high())));
  return result;
}

Values minimum(const Values &a, const Values &b) {
  if (a.empty() || b.empty()) return {};
  if (a.high() <= b.low()) return a;
  if (b.high() <= a.low()) return b;
  return pairwise(a, b, [](Int x, Int y) { return std::min(x, y); });
}

Values maximum(const Values &a, const Values &b) {
  if (a.empty() || b.empty()) return {};
  if (a.low() >= b.high()) return a;
  if (b.low() >= a.high()) return b;
  return pairwise(a, b, [](Int x, Int y) { return std::max(x, y); });
}

Values wrap(const Values &a, int bits, bool isSigned) {
  if (bits == 64) return a;
  const Int size = Int{1} << bits, least = isSigned ? -size / 2 : 0;
  if (a.low() >= least && a.high() < least + size) return a;
  return add(floorModulo(add(a, Values::of(-least)), size), Values::of(least));
}

Values less(const Values &a, const Values &b) {
  if (a.empty() || b.empty()) return {};
  return truth(a.high() >= b.low(), a.low() < b.high());
}

Values lessUnsigned(const Values &a, const Values &b) {
  if (a.empty() || b.empty()) return {};
  if ((a.low() >= 0 && b.low() >= 0) || (a.high() < 0 && b.high() < 0)) return less(a, b);
  return truth(a.low() < 0 || b.high() >= 0, a.high() >= 0 || b.low() < 0);
}

Values equal(const Values &a, const Values &b) {
  if (a.empty() || b.empty()) return {};
  if (a.single() && b.single()) return Values::of(a.low() == b.low() ? 1 : 0);
  return truth(true, mayHold(subtract(a, b), 0));
}

Values logicalNot(const Values &a) { return equal(a, Values::of(0)); }

Values both(const Values &a, const Values &b) {
  // One side may guard a load in the other, which then has no value.
  const auto canBeTrue = [](const Values &side) { return !side.empty() && side.single() != 0; };
  if (a.empty() && b.empty()) return {};
  return truth(mayHold(a, 0) || mayHold(b, 0), canBeTrue(a) && canBeTrue(b));
}

} // namespace hpdl::values
