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

  using Scans = std::vector<std::weak_ptr<const IndexRanges>>;

  /// Collective. Scans again or forgets what may have changed on any rank, and returns whether there was any.
  /// A rank that has a plan at hand names its scans, which are then the only ones that it looks at.
  bool refresh(const observe::Site &site, const Scans *needed = nullptr);
  /// Collective, unless this column has been scanned before. It counts on a refresh since the program last
  /// ran.
  std::shared_ptr<const IndexRanges> scan(Array &array, const Column &column, const observe::Site &site);

private:
  struct Table {
    std::shared_ptr<IndexRanges> ranges;
    std::weak_ptr<memory::WriteWatch> watch;
    /// What this rank has scanned and cannot watch.
    Region compared;
    std::vector<std::byte> copy;
    /// A plan has rested on it since it was last scanned.
    bool used = false;

    bool holds() const;
  };

  /// Collective. A bit for each table that passes the test on any rank.
  std::uint64_t poll(const observe::Site &site, const std::function<bool(const Table &)> &test);
  Table make(Array &array, const Column &column, const observe::Site &site);

  Arrays &arrays_;
  std::vector<Table> tables_;
};

/// A statement's way to the tables. A refresh is a barrier, so only those that have needed a table pay for
/// one.
class TableUser {
public:
  explicit TableUser(IndexTables &tables) : tables_(tables) {}

  /// Collective, before each run.
  bool refresh(const observe::Site &site, const IndexTables::Scans *needed) const {
    return hasScanned_ && tables_.refresh(site, needed);
  }
  std::shared_ptr<const IndexRanges> scan(Array &array, const Column &column, const observe::Site &site) {
    if (!std::exchange(hasScanned_, true)) tables_.refresh(site);
    return tables_.scan(array, column, site);
  }

private:
  IndexTables &tables_;
  bool hasScanned_ = false;
};

} // namespace hpdl
