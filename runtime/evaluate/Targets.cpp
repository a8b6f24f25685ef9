// Finds the allocation that an access is in. Its pointer does not settle that: a program that counts from 1,
// or from a year, keeps pointers that lie outside their arrays, and perhaps inside other ones.
#include "evaluate/Evaluator.h"

namespace hpdl {

constexpr Int smallElement = 64;

Run hullOf(Address address, const Values &offsets, Int width) {
  constexpr Int far = Int{1} << 56;
  if (offsets.empty()) return {};
  address = std::clamp(address, -far, far);
  return {address + std::clamp(offsets.low(), -far, far),
          address + std::clamp(offsets.high(), -far, far) + width};
}

std::optional<Block> Evaluator::find(Address address) {
  if (const auto block = memory_.find(address)) return block;
  std::optional<Block> largest;
  for (const Variable &variable : footprint_.variables) {
    const Block block{arguments_[variable.argument], arguments_[variable.argument + 1], Storage::Object};
    if (block.addresses().holds(address) && (!largest || block.size > largest->size)) largest = block;
  }
  return largest;
}

Target Evaluator::targetOf(Expr pointer, Address address, const Values &offsets, Int width) {
  const Target target = search(pointer, address, offsets, width);
  if (target.block) memory_.reached(*target.block, pointer);
  return target;
}

Target Evaluator::search(Expr pointer, Address address, const Values &offsets, Int width) {
  const std::optional<Block> holder = find(address);
  if (footprint_.nodes[pointer].op == Op::Variable || offsets.empty()) return {holder};

  const Run hull = hullOf(address, offsets, width);
  const auto meets = [&](const std::optional<Block> &block) {
    return block && !(hull & block->addresses()).empty();
  };
  if (const auto first = meets(holder) ? holder : find(hull.begin);
      first && (hull & first->slotAt(hull.begin)) == hull)
    return {first};

  // Where a pointer that counts from 1 has its first element.
  const Address second = address + std::max(width, std::min(offsets.lattice(), smallElement));
  if (holder && holder->slot != 0) {
    const auto startsRow = [&](Address at) {
      return holder->addresses().holds(at) && holder->slotAt(at).begin == at;
    };
    return {!footprint_.shiftsBlocks && (startsRow(address) || startsRow(second)) ? holder : std::nullopt};
  }
  if (holder && holder->start == address && holder->storage == Storage::Heap && !footprint_.shiftsBlocks)
    return {holder};
  if (const auto first = footprint_.shiftsBlocks ? memory_.findIsolated(hull.begin) : std::nullopt;
      first && first == memory_.findIsolated(hull.end - 1))
    return {first};
  // One that lies in no block has been shifted, perhaps from much further away than the nearest.
  if (const auto isolated = memory_.findIsolated(address);
      isolated && (!footprint_.shiftsBlocks ||
                   Run{isolated->start - smallElement, isolated->addresses().end + 1}.holds(address)))
    return {isolated};

  // A pointer that counts from 1 lies in the gap before its block, where the block before may end.
  if (const auto next = holder || footprint_.shiftsBlocks ? std::nullopt : find(second);
      meets(next) && next->start == second && next->storage == Storage::Heap)
    return {next, hull.begin < address ? find(address - 1) : std::nullopt};

  // Variables lie side by side. The start of one is the end of another, from which a program may count back,
  // and one that is no larger than an element is where a pointer that counts from 1 in the next would be.
  if (footprint_.shifts || !meets(holder) || holder->start != address || holder->storage == Storage::Heap ||
      holder->size <= std::max(width, offsets.lattice()))
    return {};
  return {holder, hull.begin < address ? find(address - 1) : std::nullopt};
}

} // namespace hpdl
