// Finds the allocation that an access is in. Its pointer does not settle that: a program that counts from 1,
// or from a year, keeps pointers that lie before their arrays, and perhaps inside other ones.
#include "evaluate/Evaluator.h"

namespace hpdl {
namespace {

constexpr Int far = Int{1} << 46;
/// The largest lower bound that is allowed for, in elements, unless the array has eight times as many.
constexpr Int largestLowerBound = 4096;

/// A byte that an access is likely to touch, from its pointer.
Int typicalOffset(const Values &offsets) {
  const Int low = offsets.low(), high = offsets.high();
  if (low == noLow) return high == noHigh ? 0 : high;
  return high == noHigh ? low : low / 2 + high / 2;
}

Run hullOf(Address address, const Values &offsets) {
  return {address + std::clamp(offsets.low(), -far, far),
          address + std::clamp(offsets.high(), -far, far) + 1};
}

} // namespace

std::optional<Block> Evaluator::find(Address address) {
  if (const auto block = memory_.find(address)) return block;
  std::optional<Block> largest;
  for (const Variable &variable : footprint_.variables) {
    const Block block{arguments_[variable.argument], arguments_[variable.argument + 1], Storage::Object};
    if (block.addresses().holds(address) && (!largest || block.size > largest->size)) largest = block;
  }
  return largest;
}

std::optional<Block> Evaluator::blockOf(Expr pointer, Address address, const Values &offsets, bool sure) {
  const auto block = search(pointer, address, offsets, sure);
  if (block) memory_.reached(*block, pointer);
  return block;
}

std::optional<Block> Evaluator::search(Expr pointer, Address address, const Values &offsets, bool sure) {
  const auto block = find(address);
  if (footprint_.nodes[pointer].op == Op::Variable) return block;
  const Int typical = std::clamp(typicalOffset(offsets), -far, far);
  if (block && block->addresses().holds(address + typical)) return block;

  const Run hull = hullOf(address, offsets);
  // A pointer just past one variable is also the address of the next.
  if (!block || (block->start == address && block->storage != Storage::Heap && typical < 0))
    if (const auto before = find(address - 1); before && !(hull & before->addresses()).empty()) return before;

  // What is left is a pointer outside its array, as in `a - 1`, or a guarded access outside the array.
  if (block && !(hull & block->addresses()).empty()) return block;
  const auto other = find(address + typical);
  if (!block)
    return other || offsets.low() != noLow ? other : find(address + std::min(offsets.lattice(), far));
  if (!other) return sure ? other : block;
  const bool fits = (hull & other->addresses()) == hull && !offsets.single();
  return sure || fits || (block->storage != Storage::Heap && other->storage != Storage::Heap) ? other : block;
}

std::vector<Block> Evaluator::alternatives(Expr pointer, Address address, const Values &offsets,
                                           const std::optional<Block> &likely, Int least) {
  if (footprint_.nodes[pointer].op == Op::Variable || offsets.empty()) return {};
  const Run hull = hullOf(address, offsets);
  if (likely && hull.size() <= 2 * likely->size && likely->addresses().holds(hull.begin + hull.size() / 2))
    return {};

  std::vector<Block> others;
  const auto consider = [&](const Block &block) {
    if (block.size >= least && block != likely && !(hull & block.addresses()).empty() &&
        std::ranges::count(others, block) == 0 && find(block.start))
      others.push_back(block);
  };
  if (likely && (hull & likely->addresses()).empty())
    if (const std::optional<Block> hit = find(hull.begin + hull.size() / 2)) consider(*hit);
  // Variables lie in another order in each build, and side by side, so only counting from 1 is allowed for.
  const Int element = std::clamp<Int>(offsets.lattice(), 1, 64);
  if (const std::optional<Block> first = find(address + element)) consider(*first);
  if (likely && likely->start == address) {
    // The start of one variable is also the end of another, from which a program may count back.
    if (const auto before = find(address - 1); before && likely->storage != Storage::Heap) consider(*before);
    return others;
  }

  // A pointer in the first half of a block is nearly always one past a margin. It may not cost much more.
  const bool pastMargin =
      likely && likely->addresses().holds(address) && address - likely->start <= likely->size / 2;
  for (std::optional<Block> next = memory_.findAfter(address);
       next && next->start - address <= std::max(largestLowerBound * element, next->size / 8);
       next = memory_.findAfter(next->start))
    if (!pastMargin || next->size <= std::max(4 * likely->size, largestLowerBound * element)) consider(*next);
  return others;
}

bool Evaluator::mayReachHeap(Address address, const Values &offsets) {
  constexpr Int near = Int{1} << 32;
  const std::optional<Block> next = offsets.empty() ? std::nullopt : memory_.findAfter(address);
  return next && next->start - address < near && hullOf(address, offsets).holds(next->start);
}

} // namespace hpdl
