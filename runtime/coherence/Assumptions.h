// What a plan assumed about the program's memory. It is good again whenever the same holds.
#pragma once

#include "coherence/IndexTables.h"

namespace hpdl {

/// Answers the planner's questions, and remembers the answers.
class Assumptions final : public Store {
public:
  /// Without `scans`, no table is scanned.
  Assumptions(Arrays &arrays, const observe::Site &site, TableUser *scans = nullptr)
      : arrays_(arrays), site_(site), scanner_(scans) {}

  std::optional<Block> find(Address address) override;
  std::optional<Block> findIsolated(Address address) override;
  Run surroundings(Address pointer, Run hull) override;
  void fetch(const Block &block, const Region &region) override;
  bool anySpreadIn(const Region &addresses) override;
  void fetchAllIn(const Region &addresses) override;
  Run allocationIn(const Block &block, Run window) override;
  bool load(Address address, void *to, Int size) override;
  bool isWritable(Address address) override;
  Int fencePageSize(const Block &block) override;
  const fftw::Plan *fftPlan(Address handle) override;
  const State &state(const Block &block) override;
  const IndexRanges *scan(const Column &column) override;

  /// Call it when planning ends, since planning may fetch.
  void seal();
  /// If they hold, the arrays are also unprotected.
  bool hold();

  /// A number for an allocation that planning looked at, and its record while the assumptions hold.
  std::size_t slotOf(const Block &block) const { return slotAt_.at(block.start); }
  bool reaches(const Block &block) const { return slotAt_.contains(block.start); }
  /// Whether planning has met this address, which lies in no allocation.
  bool pointsAt(Address address) const { return std::ranges::binary_search(misses_, address); }
  Array &arrayIn(std::size_t slot) const { return *slots_[slot].array; }
  const IndexTables::Scans &scans() const { return scans_; }
  std::size_t weight() const;
  /// The size of all the allocations that planning looked at.
  Int bytes() const;

  // The names by which the program reaches its allocations are kept only while observe::active().
  void reached(const Block &block, Expr pointer) override;
  void findNames(const Footprint &footprint);
  /// Two plans may know an array by different names, as after a swap of pointers.
  void giveNames() const;

private:
  struct Slot {
    Block block;
    Array *array;
    SharedState state;
    Expr pointer = noExpr;
    observe::Name name = {};
  };
  struct Load {
    Run addresses;
    /// Where its bytes are in `loaded_`.
    std::size_t offset;
    /// Outside all allocations, so that it may have become unreadable.
    bool wild, succeeded;
  };

  Array *arrayAt(Address address);
  bool loadsHold() const;

  Arrays &arrays_;

  const observe::Site &site_;
  TableUser *scanner_;
  std::vector<Slot> slots_;
  std::unordered_map<Address, std::size_t> slotAt_;
  Array *latest_ = nullptr;
  Int generation_ = 0;
  /// Addresses that lay in no allocation, and near no isolated one.
  std::vector<Address> misses_, notIsolated_;
  std::vector<Load> loads_;
  std::vector<std::byte> loaded_;
  std::map<Address, std::optional<std::uint64_t>> fftSerials_;
  IndexTables::Scans scans_;
  Region nothingSpreadIn_, somethingSpreadIn_;
};

} // namespace hpdl
