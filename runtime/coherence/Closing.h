// Makes spread data safe for code that has not declared its accesses.
#pragma once

#include "coherence/Arrays.h"

namespace hpdl {

/// The pages that hold nothing but the array, as offsets in it. None if pages cannot be protected.
Run protectable(const Array &array);

/// While data is closed, every stale byte lies in a protected page, and all ranks protect the same pages.
/// While it is open, protection is only left over from the last closing, and may differ between ranks.
class Closing {
public:
  explicit Closing(Arrays &arrays) : arrays_(arrays) {}

  bool isOpen() const { return open_; }
  void open() { open_ = true; }

  /// These are collective. Their traffic counts for `place`, the last one that the program has passed.
  void close(Place place);
  void makeCurrent(Array &array, Run bytes, Place place);
  /// Returns false if the fault is the program's own.
  bool faulted(Address address, Place place);

private:
  void fillPages(Array &array, Run pages, const observe::Site &site);

  Arrays &arrays_;
  bool open_ = false;
  Int closings_ = 0;
};

} // namespace hpdl
