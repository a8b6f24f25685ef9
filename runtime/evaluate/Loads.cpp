// The part of the evaluator that looks at the program's memory.
#include "evaluate/Evaluator.h"
#include "evaluate/Scalar.h"

#include <unordered_map>

namespace hpdl {
namespace {

constexpr Int smallTable = 1024, largestOffset = Int{1} << 14, largestRowTable = Int{1} << 26;
constexpr Int largestRecord = 256;

} // namespace

/// The addresses of some entries of tables, in runs, so that a long table costs nothing until it is read.
struct Evaluator::Entries {
  Int width, count = 0;
  std::vector<Run> runs = {};

  /// Adds those of the box that lie in the window. Returns false once there are more than `limit`.
  bool add(const Box &box, int level, Address start, Int span, Run window, Int limit) {
    if (level < 0) return !window.holds(start) || add(start, 1, limit);
    const auto [stride, steps] = box.axis[level];
    span -= stride * (steps - 1);
    const Int begin = std::max<Int>(0, ceilDiv(window.begin - start - span, stride)),
              end = std::min(steps, ceilDiv(window.end - start, stride));
    if (level == 0 && stride == width) return begin >= end || add(start + begin * stride, end - begin, limit);
    for (Int k = begin; k < end; ++k)
      if (!add(box, level - 1, start + k * stride, span, window, limit)) return false;
    return true;
  }

  bool add(Address first, Int number, Int limit) {
    runs.push_back({first, first + number * width});
    return (count += number) <= limit;
  }

  void forEach(const auto &visit) const {
    for (const Run run : runs)
      for (Address address = run.begin; address < run.end; address += width) visit(address);
  }
};

std::optional<Evaluator::Entries> Evaluator::entriesOf(const Node &node, Int width, Int limit, bool &exact) {
  constexpr Int far = Int{1} << 56;
  const Pointers &bases = pointersOf(node.a);
  const Values &offsets = integersOf(node.b);
  exact = bases.exact && offsets.exact &&
          (bases.addresses.size() == 1 ||
           (footprint_.nodes[node.a].sources & footprint_.nodes[node.b].sources) == 0);
  Entries entries{width};
  if (offsets.empty()) return entries;
  if (bases.unknown) return std::nullopt;
  for (Address base : bases.addresses) {
    if (base == 0) continue;
    const auto block = targetOf(node.a, base, offsets, width).only();
    const Run table = block ? block->windowOf(base, hullOf(base, offsets, width)) : Run{};
    const Run window = block ? Run{table.begin - base, table.end - width + 1 - base} : Run{-far, far};
    const Int most = (block ? limit : std::min(limit, Int{1} << 16)) - entries.count;
    Entries found{width};
    for (const Box &box : offsets.boxes) {
      // Clipping to the table must not pick up what lies between its entries.
      const bool wild = box.low() < -far || box.high() > far;
      if (wild && (!block || box.lattice() < width)) return std::nullopt;
      const Values tame = wild
                              ? Values::between(std::max(box.low(), window.begin),
                                                std::min(box.high(), window.end - 1), box.lattice(), box.base)
                              : Values{{box}};
      for (const Box &part : tame.boxes)
        if (!found.add(part, part.depth - 1, part.base, part.span(), window, most)) return std::nullopt;
    }
    // Entries of a local table that the code never reads may hold different leftovers on each rank.
    const bool startsZeroed = block && (block->storage == Storage::Heap || block->storage == Storage::Static);
    if (node.op == Op::Load && found.count > 1 && !offsets.exact && !startsZeroed) return std::nullopt;
    // An entry may lie in some allocation, though it is not certain that the table does.
    bool strays = false;
    if (!block) found.forEach([&](Int offset) { strays = strays || find(base + offset); });
    if (strays) return std::nullopt;
    for (const Run run : found.runs) {
      entries.add(base + run.begin, run.size() / width, limit);
      if (!fetching_) continue;
      loaded_.push_back(entries.runs.back());
      if (footprint_.nodes[node.a].op != Op::Variable) loadedIndirectly_.push_back(loaded_.back());
    }
    if (fetching_ && block && found.count > 0)
      memory_.fetch(*block, Region(std::move(found.runs)).shifted(base - block->start));
  }
  return entries;
}

Values Evaluator::loadIntegers(const Node &node) {
  if (!isInteger(node.type)) return Values::unknown();
  if (node.loops != 0) return loadIndices(node);
  const Int width = sizeOf(node.type);
  bool exact = false;
  const auto entries = entriesOf(node, width, smallTable, exact);
  if (!entries) return loadIndices(node);
  Int low = noHigh, high = noLow;
  entries->forEach([&](Address address) {
    std::array<std::byte, sizeof(Int)> bytes{};
    if (!memory_.load(address, bytes.data(), width)) return;
    const Int value = withType(node.type, [&]<class T>(T) -> Int {
      if constexpr (std::is_integral_v<T> && sizeof(T) <= sizeof(Int))
        return static_cast<Int>(loadAs<T>(bytes.data()));
      return 0;
    });
    low = std::min(low, value);
    high = std::max(high, value);
  });
  // Such a table holds no offsets, and may hold parts of addresses, which differ between ranks.
  if (!exact && low < high && (low < -largestOffset || high > largestOffset)) return loadIndices(node);
  Values result = Values::between(low, high);
  result.exact = low == high;
  return result;
}

/// Judges by the entry in the middle.
bool Evaluator::leadsToRecords(const Node &node) {
  const std::vector<Address> &tables = pointersOf(node.a).addresses;
  const Values &offsets = integersOf(node.b);
  if (tables.empty() || offsets.empty()) return false;
  const Box &box = offsets.boxes[offsets.boxes.size() / 2];
  Address entry = tables[tables.size() / 2] + (box.open() ? 0 : box.base), sample = 0;
  for (const auto [stride, count] : box.axes()) entry += box.open() ? 0 : count / 2 * stride;
  const auto block = memory_.load(entry, &sample, sizeof sample) ? memory_.find(sample) : std::nullopt;
  return block && block->size < largestRecord;
}

Pointers Evaluator::loadPointers(const Node &node) {
  if (unread_.contains(&node)) return {{}, true, false};
  Pointers result;
  auto entries = entriesOf(node, sizeof(Address), mostRecords_, result.exact);
  if (!entries && !leadsToRecords(node))
    entries = entriesOf(node, sizeof(Address), largestRowTable, result.exact);
  else if (!entries && fetching_)
    unread_.insert(&node); // A part of it may be short enough, but nothing would come of reading that.
  if (!entries) return {{}, true, false};
  entries->forEach([&](Address address) {
    if (Address value = 0; memory_.load(address, &value, sizeof value)) result.addresses.push_back(value);
  });
  return result;
}

void Evaluator::assumeLoaded(const Region &all, const Region &indirectly) {
  all.forEachRun([&](Run run) { loaded_.push_back(run); });
  indirectly.forEachRun([&](Run run) { loadedIndirectly_.push_back(run); });
}

void Evaluator::limitRecords(Int most) {
  mostRecords_ = most;
  unread_.clear();
  for (Result &result : results_) result.round = 0;
}

Values Evaluator::distance(const Node &node) {
  const Pointers &ends = pointersOf(node.a);
  const Pointers &starts = pointersOf(node.b);
  if (ends.unknown || starts.unknown) return Values::unknown();
  if (ends.addresses.size() == 1 && starts.addresses.size() == 1)
    return Values::of(ends.addresses[0] - starts.addresses[0]);

  // The lengths of many rows: only pointers into one allocation go together.
  std::unordered_map<Address, std::array<Run, 2>> arrays;
  for (int side = 0; side < 2; ++side)
    for (Address address : (side == 0 ? ends : starts).addresses) {
      auto block = address == 0 ? Block{} : memory_.find(address);
      if (!block) block = memory_.find(address - 1);
      if (!block || (address != 0 && block->storage != Storage::Heap)) return Values::unknown();
      Run &seen = arrays[block->slotAt(address).begin][side];
      seen = seen.joined({address, address + 1});
    }
  Int low = noHigh, high = noLow;
  for (const auto &[start, seen] : arrays) {
    if (seen[0].empty() || seen[1].empty()) continue;
    low = std::min(low, seen[0].begin - (seen[1].end - 1));
    high = std::max(high, seen[0].end - 1 - seen[1].begin);
  }
  return Values::between(low, high);
}

Values Evaluator::fftOffsets(const Node &node) {
  const Pointers &handles = pointersOf(node.a);
  if (handles.unknown) return Values::unknown();
  Values result{{}, handles.addresses.size() == 1};
  for (Address handle : handles.addresses) {
    if (handle == 0) continue;
    const fftw::Plan *plan = memory_.fftPlan(handle);
    if (plan == nullptr) return Values::unknown();
    if (node.op == Op::FftSpoilt && !plan->spoilsInput) continue;
    const fftw::Pattern &pattern = node.op == Op::FftOut ? plan->out : plan->in;
    if (pattern.width <= 0 || std::ranges::any_of(pattern.axes, [](auto axis) { return axis.count <= 0; }))
      continue;
    Box box;
    box.extend(1, pattern.width);
    for (const auto &axis : pattern.axes)
      if (!box.extend(axis.stride, axis.count)) return Values::unknown();
    result.unite({{box}});
  }
  return result;
}

Pointers Evaluator::fftArrays(const Node &node) {
  Pointers arrays = pointersOf(node.a);
  for (Address &address : arrays.addresses) {
    if (address == 0) continue;
    const fftw::Plan *plan = memory_.fftPlan(address);
    if (plan == nullptr) return {{}, true, false};
    address = addressOf(node.op == Op::FftSource ? plan->source : plan->target);
  }
  return arrays;
}

} // namespace hpdl
