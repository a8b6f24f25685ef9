// Which rank is the home of each byte of an allocation.
#pragma once

#include "geometry/Distribution.h"

#include <map>

namespace hpdl {

/// One array within an allocation. A byte past the last position of an axis belongs to that position.
struct Piece {
  struct Axis {
    Int stride;
    Distribution distribution;
    bool operator==(const Axis &) const = default;
  };

  Run bytes;
  /// Where position 0 of every axis lies; not after `bytes.begin`.
  Int origin = 0;
  /// By falling stride.
  std::vector<Axis> axes;
  /// The share of the rank number that no axis here decides, as for one row of a `T**`.
  int baseRank = 0;
  /// Chosen by a loop, and not by `decompose`.
  bool inferred = false;
  /// Some of its bytes are pointers, which differ between ranks.
  bool holdsPointers = false;

  void sortAxes();
  bool operator==(const Piece &) const = default;
};

/// The same homes, with inferred pieces joined wherever one continues another. The few bytes between two such
/// pieces get a home too.
std::vector<Piece> simplified(std::vector<Piece> pieces);

/// Bytes outside all pieces have no home, and are always current on every rank.
class Layout {
public:
  Layout() = default;
  /// The pieces must not overlap. `rank` is the one that mine() speaks of.
  Layout(std::vector<Piece> pieces, int rank);

  const std::vector<Piece> &pieces() const { return pieces_; }
  const Piece *pieceAt(Int offset) const;
  const Region &covered() const { return covered_; }
  const Region &mine() const;
  /// The bytes of a rank, in the pieces that meet the window.
  Region ownedBy(int rank, Run window = {0, noHigh}) const;
  std::map<int, Region> byHome(const Region &region) const;
  /// What is left of the pieces outside `region`.
  std::vector<Piece> without(const Region &region) const;
  /// Whether no element of `unit` bytes, at `phase` plus a multiple of `unit`, has two homes.
  bool keepsWhole(Int phase, Int unit, Int size) const;
  std::uint64_t hash() const { return hash_; }
  bool operator==(const Layout &other) const { return this == &other || pieces_ == other.pieces_; }

private:
  std::vector<Piece> pieces_;
  Region covered_;
  int rank_ = 0;
  std::uint64_t hash_ = 0;
  mutable std::optional<Region> mine_;
};

} // namespace hpdl
