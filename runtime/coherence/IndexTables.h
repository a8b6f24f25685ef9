// The index arrays that the ranks have scanned, for as long as no rank may have written them.
#pragma once

#include "coherence/Arrays.h"
#include "evaluate/IndexRanges.h"

namespace hpdl {

/// Every rank has the same tables in the same order. A construct that writes an array clears State::scanned,
/// which ends its watch. Other code can write only bytes that are not stale: their pages are watched where
/// that is possible, and the rest is compared with a copy.
class IndexTables {
public:
  explicit IndexTables(Arrays &arrays) : arrays_(arrays) {}

  /// Collective. Forgets what may have changed on any rank.
  void refresh(Place place);
  /// Collective, unless this column has been scanned before.
  std::shared_ptr<const IndexRanges> scan(Array &array, const Column &column, Int stretches,
                                          const observe::Site &site);

private:
  struct Table {
    std::shared_ptr<const IndexRanges> ranges;
    std::weak_ptr<memory::WriteWatch> watch;
    /// What this rank has scanned and cannot watch.
    Region compared;
    std::vector<std::byte> copy;

    bool holds() const;
  };

  Arrays &arrays_;
  std::vector<Table> tables_;
};

} // namespace hpdl
