// Finds iterations that meet, by keeping the history of the bytes that a construct may write.
#pragma once

#include "check/Subject.h"

namespace hpdl::check {

/// Its cells start as wide as possible, and are split when an access does not fit them.
struct Page {
  int shift = 3;
  std::vector<Cell> cells;
};

class Shadow {
public:
  /// Cells from earlier constructs. Fresh memory would cost more than the checking does.
  using Spare = std::vector<std::vector<Cell>>;

  Shadow(Subject &subject, Probe &probe, Spare &spare);
  ~Shadow();
  Shadow(const Shadow &) = delete;
  Shadow &operator=(const Shadow &) = delete;

  void access(Run addresses, bool write);
  /// Judges what depends on the values that the iteration has left.
  void endIteration() {
    if (!doubts_.empty()) settle();
  }

private:
  /// The first access that this iteration made to a cell with a past.
  struct Doubt {
    Run addresses;
    Cell before;
    std::uint64_t value;
  };

  Page &pageAt(Address address);
  /// These two take addresses within one page.
  static std::span<Cell> cellsOf(Page &page, Run addresses);
  void visit(Page &page, Run addresses, bool write);
  void settle();

  Subject &subject_;
  Probe &probe_;
  Region watched_;
  std::vector<std::pair<Role, Region>> roles_;
  std::unordered_map<Int, Page> pages_;
  std::vector<Doubt> doubts_;
  Spare &spare_;
};

} // namespace hpdl::check
