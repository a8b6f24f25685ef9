#include "geometry/Distribution.h"

#include <functional>
#include <numeric>

namespace hpdl {

/// The first position on the far side of the line just below index `boundary`.
Int Distribution::crossing(Int boundary) const {
  const Int distance = boundary * divisor - shift;
  return std::clamp<Int>(scale > 0 ? ceilDiv(distance, scale) : floorDiv(-distance, -scale) + 1, 0, count);
}

Int Distribution::period() const {
  const Int round = cycle * parts * divisor;
  return round / std::gcd(round, scale);
}

int Distribution::owner(Int t) const {
  if (parts == 1) return 0;
  if (cycle > 0) return static_cast<int>(floorMod(floorDiv(index(t), cycle), parts));
  const Int at = std::clamp<Int>(index(t), 0, extent - 1), least = extent / parts, longer = extent % parts;
  return static_cast<int>(at < longer * (least + 1) ? at / (least + 1) : (at - longer) / least);
}

Run Distribution::hull(int first, int last) const {
  if (parts == 1) return {0, count};
  if (scale == 0) return first <= owner(0) && owner(0) <= last ? Run{0, count} : Run{};
  if (cycle > 0) return {0, count};
  const auto start = [&](Int part) { return part * (extent / parts) + std::min(part, extent % parts); };
  const Int low = start(first), high = start(last + 1);
  if (low == high) return {};
  if (scale > 0) return {low == 0 ? 0 : crossing(low), high == extent ? count : crossing(high)};
  return {high == extent ? 0 : crossing(high), low == 0 ? count : crossing(low)};
}

Run Distribution::next(int part, Int from) const {
  if (parts == 1 || scale == 0 || cycle == 0) return hull(part, part) & Run{from, count};
  for (Int t = from; t < count;) {
    const Int turn = floorDiv(index(t), cycle), wait = floorMod(scale > 0 ? part - turn : turn - part, parts);
    if (wait == 0) return {t, crossing((scale > 0 ? turn + 1 : turn) * cycle)};
    if (t > from && t - from > period()) break;
    t = crossing((scale > 0 ? turn + wait : turn - wait + 1) * cycle);
  }
  return {};
}

std::vector<Box> Distribution::positions(int part) const {
  const Int every = cycle > 0 && parts > 1 && scale != 0 ? std::min(period(), count) : count;
  std::vector<Box> boxes;
  const auto add = [&](Run run, Int repeats) {
    if (run.empty()) return;
    Box box{.base = run.begin};
    box.extend(1, run.size());
    box.extend(every, repeats);
    boxes.push_back(box);
  };
  for (Run run = next(part, 0); !run.empty() && run.begin < every; run = next(part, run.end)) {
    const Run first = run & Run{0, every};
    const Int repeats = (count - first.end) / every + 1;
    add(first, repeats);
    add({first.begin + repeats * every, count}, 1);
  }
  return boxes;
}

Int Distribution::share(int part) const {
  Int total = 0;
  for (const Box &box : positions(part)) {
    Int size = 1;
    for (Box::Axis axis : box.axes()) size *= axis.count;
    total += size;
  }
  return total;
}

std::optional<Distribution> Distribution::through(Int newCount, Int by, Int plus, Int over) const {
  const auto size = [](Int value) { return std::abs(static_cast<double>(value)); };
  const double largest = size(scale) * (size(by) * size(newCount) + size(plus)) +
                         size(over) * (size(shift) + size(divisor) * (size(extent) + size(cycle) * parts));
  if (largest > 0x1p60) return std::nullopt;
  Distribution distribution = *this;
  distribution.count = newCount;
  const Int common = std::gcd(scale * by, divisor * over);
  distribution.scale = scale * by / common;
  distribution.shift = floorDiv(scale * plus + shift * over, common);
  distribution.divisor = divisor * over / common;
  return distribution;
}

std::vector<int> gridShape(int ranks, int axes) {
  std::vector<int> primes, shape(axes, 1);
  for (int prime = 2; prime * prime <= ranks; ++prime)
    for (; ranks % prime == 0; ranks /= prime) primes.push_back(prime);
  primes.push_back(ranks);
  for (auto prime = primes.rbegin(); axes > 0 && prime != primes.rend(); ++prime)
    *std::ranges::min_element(shape) *= *prime;
  std::ranges::sort(shape, std::greater<>());
  return shape;
}

} // namespace hpdl
