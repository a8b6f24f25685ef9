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

/// One allocation.
struct Block {
  Address start = 0;
  Int size = 0;
  Storage storage = Storage::Unknown;

  Run addresses() const { return {start, start + size}; }
  bool operator==(const Block &) const = default;
};

class Memory {
public:
  virtual ~Memory() = default;

  /// The heap block, static variable or registered stack array that holds this byte.
  virtual std::optional<Block> find(Address address) = 0;
  /// The first heap block that starts after this address, if all ranks would find the same one.
  virtual std::optional<Block> findAfter(Address /*address*/) { return std::nullopt; }
  /// Makes these bytes current on every rank. All ranks ask together.
  virtual void fetch(const Block &block, const Region &region) = 0;
  virtual void fetchEverything() = 0;
  /// Returns false if the bytes cannot be read, or are not current on every rank.
  virtual bool load(Address address, void *to, Int size) = 0;
  virtual const fftw::Plan *fftPlan(Address handle) = 0;
  /// This pointer of the footprint leads to the block.
  virtual void reached(const Block & /*block*/, Expr /*pointer*/) {}
};

} // namespace hpdl
