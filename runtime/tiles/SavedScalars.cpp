#include "tiles/SavedScalars.h"

#include "memory/Pages.h"

namespace hpdl::tiles {

bool SavedScalars::save(const Footprint &footprint, std::span<const Int> arguments, Memory &memory) {
  scalars_.clear();
  Evaluator evaluator(footprint, arguments, memory);
  std::vector<Run> places;
  for (const Access &access : footprint.accesses) {
    const Pointers pointers = evaluator.pointers(access.pointer);
    const auto offset = evaluator.integers(access.offset).single();
    if (pointers.unknown || pointers.addresses.size() != 1 || !offset) return false;
    const Address address = pointers.addresses[0] + *offset;
    const Node &node = footprint.nodes[access.pointer];
    Scalar scalar = node.op == Op::Variable ? Scalar{node.value, *offset, {}} : Scalar{-1, address, {}};
    scalar.bytes.resize(access.width);
    // What cannot be read is behind a condition that keeps the program from writing it.
    if (!memory::tryLoad(bytesAt(address), scalar.bytes.data(), scalar.bytes.size())) continue;
    places.push_back({address, address + access.width});
    scalars_.push_back(std::move(scalar));
  }
  places_ = Region(std::move(places));
  return !evaluator.loaded().overlaps(places_);
}

void SavedScalars::restore(std::span<const Int> arguments) const {
  for (const Scalar &scalar : scalars_) {
    std::byte *place = bytesAt(scalar.offset + (scalar.argument < 0 ? 0 : arguments[scalar.argument]));
    // A scalar that the program never does write may be read-only.
    if (!std::equal(scalar.bytes.begin(), scalar.bytes.end(), place)) std::ranges::copy(scalar.bytes, place);
  }
}

} // namespace hpdl::tiles
