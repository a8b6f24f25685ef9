#include "evaluate/IndexRanges.h"

#include "evaluate/Evaluator.h"
#include "evaluate/Scalar.h"

namespace hpdl {
namespace {

template <class T> Int integerAt(Address address) { return static_cast<Int>(loadAs<T>(bytesAt(address))); }

} // namespace

void IndexRanges::Extremes::join(const Extremes &more) {
  negative = negative.joined(more.negative);
  std::array runs{lower, upper, more.lower, more.upper};
  std::ranges::sort(runs, {}, &Run::begin);
  // Only the widest gap stays open.
  Run before;
  Int widest = 0;
  lower = upper = {};
  for (const Run run : runs) {
    if (run.empty()) continue;
    if (!before.empty() && run.begin - before.end > widest) {
      widest = run.begin - before.end;
      lower = before;
      upper = {};
    }
    upper = upper.joined(run);
    before = before.joined(run);
  }
}

std::optional<Column> columnAt(const Block &block, Type type, Int origin, const Values &offsets) {
  constexpr Int far = Int{1} << 56;
  if (offsets.empty()) return std::nullopt;
  const Int stride = std::clamp(offsets.lattice(), Int{1}, far), anchor = offsets.boxes[0].base;
  Int first = std::max<Int>(origin + std::clamp(offsets.low(), -far, far), 0);
  first += floorMod(floorMod(anchor, stride) + origin - first, stride);
  const Int last = std::min(origin + std::clamp(offsets.high(), -far, far), block.size - sizeOf(type));
  if (last < first) return std::nullopt;
  return Column{block, type, first, stride, (last - first) / stride + 1};
}

IndexRanges::Extremes extremesOf(const Column &column, Run entries) {
  return withType(column.type, [&]<class T>(T) {
    IndexRanges::Extremes extremes;
    if constexpr (std::is_integral_v<T>) {
      Run all;
      for (Int entry = entries.begin; entry < entries.end; ++entry) {
        const Int value = integerAt<T>(column.block.start + column.offsetOf(entry));
        if (value == noHigh) return IndexRanges::Extremes::unknown();
        Run &side = value < 0 ? extremes.negative : all;
        side = side.joined({value, value + 1});
      }
      const Int middle = all.begin + all.size() / 2;
      for (Int entry = entries.begin; entry < entries.end; ++entry) {
        const Int value = integerAt<T>(column.block.start + column.offsetOf(entry));
        Run &side = value < middle ? extremes.lower : extremes.upper;
        if (value >= 0) side = side.joined({value, value + 1});
      }
    }
    return extremes;
  });
}

Values IndexRanges::at(Int origin, const Values &offsets) const {
  const auto part = columnAt(column.block, column.type, origin, offsets);
  if (!part) return {};
  const Int last = part->offsetOf(part->count - 1);
  if (part->first < column.first || last > column.offsetOf(column.count - 1) ||
      (part->first - column.first) % column.stride != 0 ||
      (part->count > 1 && part->stride % column.stride != 0))
    return Values::unknown();

  const Run entries = column.entriesIn({part->first, last + 1});
  Extremes all;
  for (Int k = entries.begin / entriesPerStretch; k * entriesPerStretch < entries.end; ++k)
    all.join(stretches[k]);
  // A narrow gap is not worth a second range.
  if (const Run whole = all.lower.joined(all.upper);
      all.lower.size() + all.upper.size() > whole.size() / 4 * 3)
    all = {all.negative, whole, {}};
  Values values;
  for (Run side : {all.negative, all.lower, all.upper})
    if (!side.empty()) values.unite(Values::between(side.begin, side.end == noHigh ? noHigh : side.end - 1));
  values.exact = false;
  return values;
}

void Evaluator::scanIndices(const Access &access, const Iterations &all, const Scanner &scanner) {
  scanned_.push_back(&access);
  scanner_ = &scanner;
  attempt(access, all);
  scanner_ = nullptr;
}

Values Evaluator::loadIndices(const Node &node) {
  if (std::ranges::find(scanned_, access_) == scanned_.end() || footprint_.nodes[node.a].loops != 0)
    return Values::unknown();
  const Pointers &tables = pointersOf(node.a);
  if (tables.unknown || tables.addresses.size() != 1 || tables.addresses[0] == 0) return Values::unknown();
  const Address table = tables.addresses[0];
  const Values &offsets = integersOf(node.b);
  if (offsets.empty()) return {};

  if (scanner_ != nullptr && !ranges_.contains(&node))
    if (const auto block = targetOf(node.a, table, offsets, sizeOf(node.type)).only())
      if (const auto column = columnAt(*block, node.type, table - block->start, offsets))
        ranges_[&node] = (*scanner_)(*column);
  const auto known = ranges_.find(&node);
  if (known == ranges_.end() || known->second == nullptr) return Values::unknown();
  return known->second->at(table - known->second->column.block.start, offsets);
}

} // namespace hpdl
