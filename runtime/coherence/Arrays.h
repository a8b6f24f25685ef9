// The allocations that footprints have reached, and this rank's state of each.
#pragma once

#include "base/Observer.h"
#include "comm/Exchange.h"
#include "memory/WriteWatch.h"
#include "plan/Plan.h"

#include <utility>

namespace hpdl {

struct Array {
  Block block;
  bool ownPages = false;
  SharedState state;
  /// While it has stale bytes: its place among such arrays, which is the same on every rank.
  Int spreadOrder = 0;
  /// The same among those that have had a layout.
  Int layoutOrder = 0;
  /// The pages that are protected on this rank.
  Region guarded;
  /// The bytes whose pages this rank has once given back.
  Region released;
  /// While `state->scanned`.
  std::shared_ptr<memory::WriteWatch> watch;
  observe::Name name;
  /// Of joined rows: those that the program has freed.
  std::vector<Address> freedRows;

  /// How closing divides the stale bytes of one state: pages to protect, and the rest.
  struct {
    SharedState state;
    Region pages, rest;
  } closing;

  /// Counts the small fetches in one period, to tell code that walks the whole array.
  struct Streak {
    Int period = -1;
    int length = 0;
    int extend(Int now) { return length = std::exchange(period, now) == now ? length + 1 : 1; }
  } faults, touches;

  void unprotect();
};

/// A record with the initial state decides nothing, so ranks need not agree on which of those they have.
class Arrays {
public:
  explicit Arrays(Communicator &comm) : comm_(comm) {}

  Communicator &comm() const { return comm_; }
  Ranks ranks() const { return ranksOf(comm_); }

  /// Makes a record if the allocation has none yet.
  Array *find(Address address);
  Array *recorded(Address address);
  /// Those that start at these addresses, in order.
  std::vector<Array *> recordedIn(Run addresses);
  /// The block must overlap no record.
  Array &add(const Block &block, bool ownPages);
  void declare(const Block &variable);
  void drop(Array &array);
  void dropAll();
  /// Changes when a record goes.
  Int generation() const { return generation_; }

  SharedState intern(State state) { return states_.intern(std::move(state)); }
  void setState(Array &array, const SharedState &state);
  bool anySpread() const { return !spread_.empty(); }
  bool anySpreadIn(const Region &addresses) const;
  /// Those with stale bytes, in the same order on every rank.
  std::vector<Array *> spread() const;
  /// Those that have had a layout, likewise.
  std::vector<Array *> laidOut();

  /// The name that the allocation had in the last footprint that reached it, while observe::active().
  observe::Name nameAt(Address address);
  /// For transfers whose parts lie in these arrays.
  Exchange exchange(const Transfers &transfers);

  /// Collective. Makes these bytes current on every rank; their pages must not be protected.
  void gather(std::span<const std::pair<Array *, Region>> wanted, const observe::Site &site);
  void gatherAll(const observe::Site &site, const Region &addresses = Region(allAddresses));
  /// Collective. Unprotects the array on the way.
  void gather(Array &array, const Region &region, const observe::Site &site);

  // For JoinedRows.h.

  /// Rows are no longer joined once they have had to be separated so often.
  int separationsLeft = 4;
  std::vector<Block> mostlyFreed;
  /// How often rows have been joined or separated. It is the same on every rank.
  Int regroupings = 0;

private:
  Communicator &comm_;
  std::map<Address, Array> byAddress_;
  std::map<Int, Array *> spread_;
  StateTable states_;
  Int generation_ = 0, spreadSerials_ = 0, layoutSerials_ = 0;
};

} // namespace hpdl
