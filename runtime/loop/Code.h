// One piece of the program that has a footprint, and the plans that it has needed lately.
#pragma once

#include "comm/Exchange.h"
#include "loop/Premises.h"
#include "plan/Reducer.h"

#include <list>

namespace hpdl {

/// A plan, ready to run.
struct Prepared {
  Prepared(std::span<const Int> key, Arrays &arrays, const observe::Site &site)
      : key(key.begin(), key.end()), premises(arrays, site) {}

  /// The counts, then the arguments.
  std::vector<Int> key;
  Premises premises;
  Plan plan;
  /// By slot of the premises.
  std::vector<std::pair<std::size_t, SharedState>> changes;
  /// By slot too: the pages to give back after its first run.
  std::vector<std::pair<std::size_t, Region>> spare;
  std::optional<Exchange> before, after;
  std::optional<Reducer> reducer;
  /// The addresses that the end of the construct reads or writes.
  Region delivers;
  std::size_t weight = 0;
};

/// The cache never changes what a rank does, only how long it takes. So it may go by addresses, and one rank
/// may plan afresh while another does not.
class Code {
public:
  explicit Code(const char *text);

  const Footprint &footprint() const { return footprint_; }
  const observe::Site &site() const { return *site_; }

  /// Collective. `key` is the counts, then the arguments.
  Prepared &prepare(std::span<const Int> key, Arrays &arrays);
  /// Collective. Fetches what the code needs, and puts the arrays in the state that they have after it.
  /// With an interior, the fetch is still under way on return.
  void start(Prepared &prepared, Arrays &arrays) const;
  static void releaseSparePages(Prepared &prepared);

private:
  void plan(Prepared &prepared, Arrays &arrays) const;

  Footprint footprint_;
  bool scansIndices_;
  const observe::Site *site_;
  /// The most recently used first.
  std::list<Prepared> cache_;
  std::size_t weight_ = 0;
};

} // namespace hpdl
