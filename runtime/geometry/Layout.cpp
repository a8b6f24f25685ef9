#include "geometry/Layout.h"

#include <functional>

namespace hpdl {
namespace {

/// The number of axes down to the last one that is split.
std::size_t splitDepth(const Piece &piece) {
  std::size_t depth = piece.axes.size();
  while (depth > 0 && piece.axes[depth - 1].distribution.parts == 1) --depth;
  return depth;
}

/// The bytes of some positions of an axis, within those of one position of the axis before.
Run bytesOf(const Piece::Axis &axis, Run positions, Run outer) {
  return outer & Run{outer.begin + positions.begin * axis.stride,
                     positions.end == axis.distribution.count ? outer.end
                                                              : outer.begin + positions.end * axis.stride};
}

/// The home of a byte, and the end of a stretch that has the same home.
std::pair<int, Int> homeOf(const Piece &piece, Int offset) {
  int rank = piece.baseRank;
  Run within{piece.origin, piece.bytes.end};
  for (std::size_t level = 0, depth = splitDepth(piece); level < depth; ++level) {
    const Piece::Axis &axis = piece.axes[level];
    const Int at = std::min((offset - within.begin) / axis.stride, axis.distribution.count - 1);
    const int part = axis.distribution.owner(at);
    rank += part * axis.distribution.rankStride;
    within = bytesOf(axis, level + 1 == depth ? axis.distribution.next(part, at) : Run{at, at + 1}, within);
  }
  return {rank, within.end};
}

void appendOwned(const Piece &piece, std::size_t level, Run within, int rank, Region &owned) {
  const std::size_t depth = splitDepth(piece);
  if (level == depth) return owned.append(within & piece.bytes);
  const Piece::Axis &axis = piece.axes[level];
  const int part = axis.distribution.partOf(rank);
  const Int from =
      std::clamp<Int>((piece.bytes.begin - within.begin) / axis.stride, 0, axis.distribution.count - 1);
  for (Run run = axis.distribution.next(part, from); !run.empty();
       run = axis.distribution.next(part, run.end)) {
    const Int step = level + 1 == depth ? run.size() : 1;
    for (Int at = run.begin; at < run.end; at += step) {
      const Run bytes = bytesOf(axis, {at, at + step}, within);
      if (bytes.empty()) return;
      appendOwned(piece, level + 1, bytes, rank, owned);
    }
  }
}

} // namespace

void Piece::sortAxes() { std::ranges::stable_sort(axes, std::greater<>(), &Axis::stride); }

Layout::Layout(std::vector<Piece> pieces, int rank) : pieces_(std::move(pieces)), rank_(rank) {
  std::ranges::sort(pieces_, {}, [](const Piece &piece) { return piece.bytes.begin; });
  for (const Piece &piece : pieces_) {
    covered_.append(piece.bytes);
    hash_ = mixHash(hash_, piece.bytes.end, piece.baseRank);
    for (const Piece::Axis &axis : piece.axes) hash_ = mixHash(hash_, axis.stride, axis.distribution.parts);
  }
}

const Piece *Layout::pieceAt(Int offset) const {
  const auto at =
      std::ranges::partition_point(pieces_, [&](const Piece &piece) { return piece.bytes.end <= offset; });
  return at != pieces_.end() && at->bytes.holds(offset) ? &*at : nullptr;
}

const Region &Layout::mine() const {
  if (mine_) return *mine_;
  Region owned;
  for (const Piece &piece : pieces_) {
    int rank = piece.baseRank;
    for (const Piece::Axis &axis : piece.axes)
      rank += axis.distribution.partOf(rank_) * axis.distribution.rankStride;
    if (rank == rank_) appendOwned(piece, 0, {piece.origin, piece.bytes.end}, rank_, owned);
  }
  return mine_.emplace(std::move(owned));
}

std::map<int, Region> Layout::byHome(const Region &region) const {
  std::map<int, Region> homes;
  const Region homed = region & covered_;
  for (Run run : homed.runs())
    while (!run.empty()) {
      const auto [rank, end] = homeOf(*pieceAt(run.begin), run.begin);
      homes[rank].append({run.begin, std::min(end, run.end)});
      run.begin = end;
    }
  return homes;
}

std::vector<Piece> Layout::without(const Region &region) const {
  std::vector<Piece> left;
  for (const Piece &piece : pieces_) {
    const Region rest = Region(piece.bytes) - region;
    for (Run run : rest.runs()) left.emplace_back(piece).bytes = run;
  }
  return left;
}

bool Layout::keepsWhole(Int phase, Int unit, Int size) const {
  const auto isEdge = [&](Int offset) {
    return offset == 0 || offset == size || (offset - phase) % unit == 0;
  };
  return std::ranges::all_of(pieces_, [&](const Piece &piece) {
    const std::span axes(piece.axes.data(), splitDepth(piece));
    return isEdge(piece.bytes.begin) && isEdge(piece.bytes.end) &&
           (axes.empty() || (piece.origin - phase) % unit == 0) &&
           std::ranges::all_of(axes, [&](const Piece::Axis &axis) { return axis.stride % unit == 0; });
  });
}

} // namespace hpdl
