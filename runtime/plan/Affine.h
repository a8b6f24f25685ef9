// Accesses of a nest of two loops, as linear functions of the iteration numbers.
#pragma once

#include "plan/Ordered.h"
#include "plan/Uses.h"

namespace hpdl {

using Slopes = std::array<Int, 2>;

/// In row t and column u, its value is among `slopes[0] * t + slopes[1] * u + rest`.
struct Affine {
  Slopes slopes{};
  Values rest;

  /// The same with other slopes, for iterations of this tile. What they leave out goes into the rest.
  Affine withSlopes(Slopes others, const Tile &tile) const;
  Values over(const Tile &tile) const { return withSlopes({}, tile).rest; }
};

/// An access within one tile, outside which it does not happen or has another form.
struct AffineAccess {
  const Access *access;
  Tile tile;
  /// The start of the allocation, or of the first table of rows.
  Address root;
  /// The offset in each table of rows on the way, and then that of the element.
  std::vector<Affine> levels;

  Int widthAt(std::size_t level) const { return level + 1 < levels.size() ? sizeof(Address) : access->width; }
  /// Only then do their offsets compare.
  bool sharesSpaceWith(const AffineAccess &other) const {
    return root == other.root && levels.size() == other.levels.size();
  }
};

/// The forms include all that the code touches, and may include more than the evaluator's sets, or less.
class AffineAccesses {
public:
  /// By the index of a block.
  using Bytes = std::map<int, Region>;

  AffineAccesses(Evaluator &evaluator, const Uses &uses, const Counts &counts);

  /// The reads and writes of the allocations that the loop writes or places results in.
  const std::vector<AffineAccess> &all() const { return all_; }
  /// Null if accesses with different offsets or roots cannot meet. Otherwise one that may.
  const Access *findAlias();
  Bytes bytesIn(const Tile &tile, bool writesOnly);

private:
  void add(const Access &access, Address root, Int origin, const std::vector<Expr> &levels);
  /// Where the pointers at these offsets of the tables lead.
  std::vector<Address> follow(std::span<const Address> tables, const Region &entries);
  const Access *findOverlappingRows();

  Evaluator &evaluator_;
  const Uses &uses_;
  Tile whole_;
  std::vector<AffineAccess> all_;
  /// The blocks that are written, by their starts.
  std::map<Address, int> written_;
  /// Each entry is loaded once, since the cache of plans checks every load.
  std::unordered_map<Address, Address> entries_;
  const Access *unfollowed_ = nullptr;
};

Iterations iterationsIn(const Tile &tile);
/// `width` bytes at each of the values, as offsets from the start of the window that they are cut to.
Region regionWithin(const Values &values, Int width, Run window);

} // namespace hpdl
