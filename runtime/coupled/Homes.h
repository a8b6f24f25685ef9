// Plans the move of stretches of memory from the ranks of one program to those of another. It sends nothing.
#pragma once

#include "plan/Moves.h"

namespace hpdl::coupled {

/// Bytes that travel together: a section, a row of a table, or the elements of a vector.
struct Stretch {
  Address start = 0;
  Int size = 0;
  /// The size of one of its own rows.
  Int stride = 1;
  /// It is row `row` of a table that has `rows`.
  Int row = 0, rows = 1;
  /// Of its name in the outline.
  Int name = 0;
};

/// Which rank of one program has, or is to get, each byte of a stretch.
struct Homes {
  /// Where the stretch starts, in the offsets of the pieces.
  Int offset = 0;
  /// They cover the stretch. If there are none, every rank gets all of it.
  std::vector<Piece> pieces;

  Region ownedBy(int rank, Int size) const;
};

/// The pieces of `layout` that meet the stretch, which starts at `offset`, and new ones for the bytes that
/// have no home there. Those deal out whole rows in blocks, as most loops would. `added` gets them too.
Homes homesOf(const Stretch &stretch, Int offset, const Layout &layout, int ranks, std::vector<Piece> &added);

std::string encodeHomes(std::span<const Homes> all);
std::vector<Homes> decodeHomes(std::string_view bytes);

/// One program's end of a move.
struct Bank {
  std::span<const Homes> homes;
  /// The peer that stands for each of its ranks.
  std::span<const int> peers;
};

/// For rank `me` of the sending program, or of the receiving one.
Transfers planSends(std::span<const Stretch> stretches, int me, std::span<const Homes> own, Bank receivers);
Transfers planReceives(std::span<const Stretch> stretches, int me, std::span<const Homes> own, Bank senders);

} // namespace hpdl::coupled
