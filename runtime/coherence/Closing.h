// Makes spread data safe for code that has not declared its accesses.
#pragma once

#include "coherence/Assumptions.h"

namespace hpdl {

/// The pages that hold nothing but the array, as offsets in it. None if pages cannot be protected.
Run protectable(const Array &array);

/// While data is closed, every stale byte lies in a protected page, and all ranks protect the same pages.
/// While it is open, an array keeps its protection until a footprint reaches it.
class Closing {
public:
  explicit Closing(Arrays &arrays) : arrays_(arrays) {}

  bool isOpen() const { return open_; }
  void open() { open_ = true, held_ = false; }
  /// For when bytes turn stale in the middle of replicated code, whose footprint has already been served.
  /// Data then stays closed until a construct or `decompose` opens it.
  void holdClosed(Place place) { open_ = held_ = true, close(place); }
  bool isHeldClosed() const { return held_; }

  /// These are collective. Their traffic counts for `place`, the last one that the program has passed.
  void close(Place place);
  void makeCurrent(Array &array, Run bytes, Place place);
  /// Returns false if the fault is the program's own. While data is open, it only ends the protection.
  bool faulted(Address address, Place place);
  /// Fetches the page of a byte for which isGuardedAndStale holds, or more.
  void fetchPage(Address address, Place place);

  /// While data is open, an access to such a byte is one that no footprint has declared.
  bool isGuardedAndStale(Address address);
  /// Protects what it can of the arrays that a plan does not reach, and fetches nothing.
  void guardAllBut(const Assumptions &reached);

private:
  void fillPages(Array &array, Run pages, const observe::Site &site);

  /// Collective. Counts runs of protected pages, and says whether the system has room for them.
  bool reserveRuns(Int runs);

  Arrays &arrays_;
  bool open_ = false, held_ = false;
  Int closings_ = 0;
  /// Since the last closing began. The limit is 0 until the system has been asked.
  Int runs_ = 0, runLimit_ = 0;
};

} // namespace hpdl
