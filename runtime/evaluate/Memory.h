// All that evaluating a footprint may ask about the running program.
#pragma once

#include "base/Ir.h"
#include "evaluate/FftPlan.h"
#include "geometry/Region.h"

namespace hpdl {

/// An integer, since footprints may form addresses outside any object.
using Address = Int;

inline Address addressOf(const volatile void *pointer) { return reinterpret_cast<Address>(pointer); }
inline std::byte *bytesAt(Address address) { return reinterpret_cast<std::byte *>(address); }

inline constexpr Run allAddresses{0, Address{1} << 57};
/// One allocation, or the rows of a table that have been joined.
struct Block {
  Address start = 0;
  Int size = 0;
  Storage storage = Storage::Unknown;
  /// For joined rows: each stretch of this length holds one allocation, and at least one byte more.
  Int slot = 0;

  Run addresses() const { return {start, start + size}; }
  /// Those of one allocation in the block.
  Run slotAt(Address address) const {
    if (slot == 0) return addresses();
    const Address first = address - floorMod(address - start, slot);
    return Run{first, first + slot - 1} & addresses();
  }
  /// Those that an access can touch which has been placed in the block, with this pointer and hull.
  Run windowOf(Address pointer, Run hull) const {
    if (const Run one = slotAt(hull.begin); slot == 0 || (hull & one) == hull) return one;
    const Run own = slotAt(pointer);
    return own.begin == pointer ? own : own.joined(slotAt(pointer + slot));
  }
  bool operator==(const Block &) const = default;
};

struct Column;
class IndexRanges;

class Memory {
public:
  virtual ~Memory() = default;

  /// The heap block, static variable or registered stack array that holds this byte.
  virtual std::optional<Block> find(Address address) = 0;
  /// The heap block at or near this address, if it is so far from all others that the address can only have
  /// been derived from it.
  virtual std::optional<Block> findIsolated(Address /*address*/) { return std::nullopt; }
  /// The addresses of all the allocations that an access with this hull might be in, on any rank.
  virtual Run surroundings(Address /*pointer*/, Run hull) { return hull; }
  /// Makes these bytes current on every rank. All ranks ask together.
  virtual void fetch(const Block &block, const Region &region) = 0;
  /// Returns false if the bytes cannot be read, or are not current on every rank.
  virtual bool load(Address address, void *to, Int size) = 0;
  /// All ranks ask together. Null if it cannot be done.
  virtual const IndexRanges *scan(const Column & /*column*/) { return nullptr; }
  virtual bool isWritable(Address /*address*/) { return true; }
  /// The size of the pages in which writes to the block can be noticed, or 0 if they cannot.
  virtual Int fencePageSize(const Block & /*block*/) { return 0; }
  virtual const fftw::Plan *fftPlan(Address handle) = 0;
  /// This pointer of the footprint leads to the block.
  virtual void reached(const Block & /*block*/, Expr /*pointer*/) {}
};

} // namespace hpdl
