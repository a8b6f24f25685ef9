#include "geometry/Values.h"

#include <numeric>

namespace hpdl {

Int Box::span() const {
  Int total = 0;
  for (Axis a : axes()) total += a.stride * (a.count - 1);
  return total;
}

Int Box::lattice() const {
  Int step = openStride;
  for (Axis a : axes()) step = std::gcd(step, a.stride);
  return step;
}

bool Box::extend(Int stride, Int count) {
  Int reach = 0, total = 0, last = 0;
  if (count == 1) stride = 0;
  if (__builtin_mul_overflow(stride, count - 1, &reach) || reach == noLow) return false;
  if (reach < 0 && __builtin_add_overflow(base, reach, &base)) return false;
  if (__builtin_add_overflow(span(), std::abs(reach), &total) || total == noHigh) return false;
  if (__builtin_add_overflow(base, total, &last)) return false;
  if (reach == 0) return true;
  if (depth == maxAxes) return false;

  int at = depth++;
  for (; at > 0 && axis[at - 1].stride > std::abs(stride); --at) axis[at] = axis[at - 1];
  axis[at] = {std::abs(stride), count};

  // An axis whose steps land on or just after a finer one only lengthens that one.
  int kept = 0;
  for (int next = 1; next < depth; ++next) {
    Axis &fine = axis[kept];
    const Int ratio = axis[next].stride / fine.stride;
    if (axis[next].stride % fine.stride == 0 && ratio <= fine.count)
      fine.count += ratio * (axis[next].count - 1);
    else
      axis[++kept] = axis[next];
  }
  depth = kept + 1;
  return true;
}

Values Values::between(Int low, Int high, Int stride, Int anchor) {
  if (low >= high) return {low == high ? of(low).boxes : Boxes(), false};
  stride = std::max<Int>(stride, 1);
  anchor = floorMod(anchor, stride);
  Box box{.base = anchor, .openBelow = low == noLow, .openAbove = high == noHigh};
  if (!box.openAbove &&
      __builtin_sub_overflow(high, floorMod(floorMod(high, stride) - anchor, stride), &box.base))
    return {{}, false};
  if (!box.openBelow &&
      __builtin_add_overflow(low, floorMod(anchor - floorMod(low, stride), stride), &box.base))
    return {{}, false};
  if (box.open()) {
    box.openStride = stride;
    return {{box}, false};
  }
  if (box.base > high) return {{}, false};
  Int span = 0;
  if (__builtin_sub_overflow(high, box.base, &span) || span == noHigh ||
      !box.extend(stride, span / stride + 1))
    return unknown();
  return {{box}, false};
}

std::optional<Int> Values::single() const {
  if (empty() || boxes[0].depth > 0 || boxes[0].open() || (boxes.size() > 1 && low() != high()))
    return std::nullopt;
  return boxes[0].base;
}

Int Values::low() const {
  Int low = noHigh;
  for (const Box &box : boxes) low = std::min(low, box.low());
  return low;
}

Int Values::high() const {
  Int high = noLow;
  for (const Box &box : boxes) high = std::max(high, box.high());
  return high;
}

Int Values::lattice() const {
  Int step = 0;
  for (const Box &box : boxes) {
    Int apart = 0;
    if (__builtin_sub_overflow(box.base, boxes[0].base, &apart) || apart == noLow) return 1;
    step = std::gcd(std::gcd(step, box.lattice()), apart);
  }
  return step;
}

void Values::unite(const Values &other) {
  constexpr std::size_t maxBoxes = 96;
  exact = exact && other.exact;
  for (const Box &box : other.boxes) boxes.add(box);
  if (boxes.size() > maxBoxes) *this = between(low(), high(), lattice(), boxes[0].base);
}

} // namespace hpdl
