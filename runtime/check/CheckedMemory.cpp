#include "check/CheckedMemory.h"

#include "memory/Extents.h"
#include "memory/Pages.h"

#include <cstring>

namespace hpdl::check {

std::optional<Block> CheckedMemory::find(Address address) {
  if (const auto below = variables_.lower_bound(address);
      below != variables_.end() && below->second.addresses().holds(address))
    return below->second;
  const auto extent = memory::findExtent(bytesAt(address));
  if (!extent) return std::nullopt;
  return Block{addressOf(extent->start), extent->size, extent->heap ? Storage::Heap : Storage::Static};
}

std::optional<Block> CheckedMemory::findIsolated(Address address) {
  const auto extent = memory::findIsolated(bytesAt(address));
  return extent ? find(addressOf(extent->start)) : std::nullopt;
}

bool CheckedMemory::load(Address address, void *to, Int size) {
  const auto block = find(address);
  // This spares a system call for each row of a table.
  if (!block || address + size > block->addresses().end) return memory::tryLoad(bytesAt(address), to, size);
  std::memcpy(to, bytesAt(address), size);
  return true;
}

void CheckedMemory::declare(const Footprint &footprint, std::span<const Int> arguments) {
  for (const Variable &variable : footprint.variables)
    if (const Address start = arguments[variable.argument]; variable.storage != Storage::Object)
      variables_[start] = {start, arguments[variable.argument + 1], variable.storage};
}

const std::string *CheckedMemory::written(const Block &block) const {
  const auto found = written_.find(block.start);
  return found != written_.end() && found->second.first == block ? &found->second.second : nullptr;
}

} // namespace hpdl::check
