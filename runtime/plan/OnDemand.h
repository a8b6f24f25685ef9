// A loop whose iterations are handed out as it runs is planned twice. Beforehand any rank may run any of
// them, which decides what is fetched. Afterwards the ranks know who ran what, which decides what is
// delivered.
#pragma once

#include "plan/Plan.h"

#include <cstddef>

namespace hpdl {

/// The iterations of the outermost loop that each rank may run, or has run. Collapsed loops go whole.
class ListedSchedule final : public Schedule {
public:
  ListedSchedule(const Counts &counts, std::vector<Region> byRank)
      : counts_(counts), byRank_(std::move(byRank)) {}

  std::vector<Iterations> iterationsOf(int rank) const override;
  std::optional<Iterations> hullOf(int first, int last) const override;
  Int turnOf(int rank) const override;
  int lastRank() const override;
  bool advance(int rank, Chunk &chunk) const override;

private:
  Counts counts_;
  std::vector<Region> byRank_;
};

/// What memory held before the loop, for twins that are made after it.
class Snapshot {
public:
  explicit Snapshot(Region addresses);
  /// Whether it has all that the merge needs a twin of.
  bool holds(const Merge &merge) const;
  /// The copy of an address that it holds.
  const std::byte *at(Address address) const;

private:
  /// The first run that ends after the address.
  std::size_t runAt(Address address) const;

  Region addresses_;
  /// Where each run starts in `bytes_`.
  std::vector<std::size_t> starts_;
  std::vector<std::byte> bytes_;
};

} // namespace hpdl
