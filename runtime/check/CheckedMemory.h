// The program's memory, as the checker knows it.
#pragma once

#include "evaluate/Memory.h"
#include "fftw/Plans.h"

#include <map>
#include <span>

namespace hpdl::check {

class CheckedMemory : public Memory {
public:
  std::optional<Block> find(Address address) override;
  void fetch(const Block & /*block*/, const Region & /*region*/) override {}
  std::optional<Block> findIsolated(Address address) override;
  bool load(Address address, void *to, Int size) override;
  const fftw::Plan *fftPlan(Address handle) override { return fftw::findPlan(bytesAt(handle)); }

  /// Learns of the static variables and local arrays among a footprint's arguments.
  void declare(const Footprint &footprint, std::span<const Int> arguments);
  void forget(Address array) { variables_.erase(array); }

  /// Notes that a construct writes the block, which may therefore be spread in an unchecked run.
  void markWritten(const Block &block, const std::string &name) { written_[block.start] = {block, name}; }
  /// Its name at the time, or null.
  const std::string *written(const Block &block) const;
  /// Whether eight bytes could be an address, which differs between ranks and which footprints leave out.
  static bool looksLikePointer(Int value) { return value >= Int{1} << 22 && value < Int{1} << 48; }

private:
  std::map<Address, Block, std::greater<>> variables_;
  std::map<Address, std::pair<Block, std::string>> written_;
};

} // namespace hpdl::check
