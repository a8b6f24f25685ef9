#include "tiles/Cells.h"

#include "memory/Pages.h"

namespace hpdl::tiles {

bool Cells::save(const Footprint &footprint, std::span<const Int> arguments, Memory &memory) {
  cells_.clear();
  Evaluator evaluator(footprint, arguments, memory);
  std::vector<Run> places;
  for (const Access &access : footprint.accesses) {
    const Pointers pointers = evaluator.pointers(access.pointer);
    const auto offset = evaluator.integers(access.offset).single();
    if (pointers.unknown || pointers.addresses.size() != 1 || !offset) return false;
    const Address address = pointers.addresses[0] + *offset;
    const Node &node = footprint.nodes[access.pointer];
    Cell cell = node.op == Op::Variable ? Cell{node.value, *offset, {}} : Cell{-1, address, {}};
    cell.bytes.resize(access.width);
    // What cannot be read is behind a condition that keeps the program from writing it.
    if (!memory::tryLoad(bytesAt(address), cell.bytes.data(), cell.bytes.size())) continue;
    places.push_back({address, address + access.width});
    cells_.push_back(std::move(cell));
  }
  return !evaluator.loaded().overlaps(Region(std::move(places)));
}

void Cells::restore(std::span<const Int> arguments) const {
  for (const Cell &cell : cells_) {
    std::byte *place = bytesAt(cell.offset + (cell.argument < 0 ? 0 : arguments[cell.argument]));
    // A cell that the program never does write may be read-only.
    if (!std::equal(cell.bytes.begin(), cell.bytes.end(), place)) std::ranges::copy(cell.bytes, place);
  }
}

} // namespace hpdl::tiles
