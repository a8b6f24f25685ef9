// A footprint's accesses, resolved to bytes of allocations.
#pragma once

#include "evaluate/Evaluator.h"
#include "geometry/Pattern.h"

#include <functional>
#include <unordered_map>

namespace hpdl {

struct Use {
  const Access *access;
  /// An index into Uses::blocks().
  int block;
  /// Where the access's pointer points, within the block.
  Int origin;
  Pattern pattern;

  /// The iterations write every one of these bytes.
  bool surelyWrites() const { return access->verb == Verb::Write && access->must && pattern.exact(); }
};

inline bool isWrite(const Access &access) {
  return access.verb == Verb::Write || access.verb == Verb::Update;
}

/// Whether it is to memory that iterations change, and are taken to put back.
inline bool isRestored(const Access &access) {
  return access.verb == Verb::Private && access.readModifyWrite;
}

inline bool resizes(const Access &access) {
  return access.verb == Verb::String || access.verb == Verb::Vector;
}

/// Every rank builds the same one, apart from addresses: blocks are numbered as they first appear.
class Uses {
public:
  Uses(Evaluator &evaluator, const Iterations &all);

  const std::vector<Block> &blocks() const { return blocks_; }
  /// Those of all iterations, in the footprint's order.
  const std::vector<Use> &all() const { return all_; }
  /// Those of some iterations, for the accesses that `wanted` picks.
  std::vector<Use> of(std::span<const Iterations> iterations,
                      const std::function<bool(const Access &)> &wanted) const;
  /// Where a pointer of an access points: a block's index and an offset.
  std::optional<std::pair<int, Int>> target(const Access &access, Address pointer) const;

  /// The addresses of the allocations that an access which has no Use might be in.
  const Region &unplaced() const { return unplaced_; }
  /// Such an access touches an allocation, or has its pointer in one.
  bool hasStrayPointer() const { return hasStrayPointer_; }
  /// An access that every iteration seems to make would leave its allocation.
  bool overruns() const { return overruns_; }
  /// Some write is to memory whose extent is not known, and need not happen.
  bool writesAnywhere() const { return writesAnywhere_; }
  /// Some write may change what the footprint itself has loaded.
  bool altersOwnLoads() const;

private:
  void resolve(const Access &access, const std::vector<Reach> &reaches, std::vector<Run> &unplaced);
  int indexOf(const Block &block);
  void groupUnknownBlocks();
  /// With `keepsGaps`, no pattern is widened.
  void append(const Access &access, const std::vector<Reach> &reaches, bool keepsGaps,
              std::vector<Use> &uses) const;
  std::vector<Reach> reachOfPart(const Access &access, const Iterations &some) const;

  Evaluator &evaluator_;
  Iterations iterations_;
  std::vector<Block> blocks_;
  std::unordered_map<Address, int> blockAt_;
  /// For each access, the block of each of its pointers.
  std::vector<std::unordered_map<Address, int>> targets_;
  /// See Target::before. The access is planned as if it were in both.
  std::map<std::pair<const Access *, Address>, int> before_;
  Region unplaced_;
  std::vector<Use> all_;
  bool writesAnywhere_ = false, overruns_ = false, hasStrayPointer_ = false;
};

Region regionOf(std::span<const Use *const> uses, Run window = {0, noHigh});
/// From the first byte of each to its last.
Region hullsOf(std::span<const Use *const> uses);

} // namespace hpdl
