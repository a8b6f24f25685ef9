// What one rank knows about where the values of an allocation are.
#pragma once

#include "evaluate/Memory.h"
#include "geometry/Layout.h"

#include <memory>
#include <unordered_map>

namespace hpdl {

/// A byte's home always has its current value. Every rank has the same `layout`, `stale` and `indeterminate`.
struct State {
  std::shared_ptr<const Layout> layout;
  /// Bytes that ranks other than their home may lack. All others are current everywhere.
  Region stale;
  /// The stale bytes of which this rank has a current copy, and the same bytes as their home sees them.
  Region have;
  std::map<int, Region> lent;
  /// Bytes that may hold different leftovers on each rank.
  Region indeterminate;
  /// Its integers have been scanned as indices, and no construct has written or moved any since.
  bool scanned = false;
  /// A byte for each table in it whose rows have been looked at, in order to join them.
  Region surveyed;

  static State initial(const Block &block);

  void dropCopies(const Region &region);
  const Region &lentTo(int peer) const;
  /// Roughly the memory that it takes, in runs.
  std::size_t weight() const;
  std::uint64_t hash() const;
  bool operator==(const State &other) const;
};

using SharedState = std::shared_ptr<const State>;

/// Gives equal states one address, so that a cached plan is checked by comparing pointers.
class StateTable {
public:
  SharedState intern(State state);

private:
  std::unordered_multimap<std::uint64_t, std::weak_ptr<const State>> states_;
  std::size_t sweepAt_ = 256;
};

/// What planning may ask about the running program.
class Store : public Memory {
public:
  virtual const State &state(const Block &block) = 0;
  /// Whether an array that has stale bytes lies at any of these addresses.
  virtual bool anySpreadIn(const Region &addresses) = 0;
  /// All ranks ask together. Makes those arrays current on every rank.
  virtual void fetchAllIn(const Region &addresses) = 0;
  /// For a window of a block of joined rows: the one allocation in it, if it has only one.
  virtual Run allocationIn(const Block & /*block*/, Run window) { return window; }
};

struct Ranks {
  int me = 0, size = 1;
};

} // namespace hpdl
