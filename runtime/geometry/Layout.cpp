#include "geometry/Layout.h"

#include "geometry/Pattern.h"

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

/// A rank's share of `extent` bytes that the axes from `level` on divide.
Region shareOf(const Piece &piece, std::size_t level, Int extent, int rank) {
  if (level == splitDepth(piece)) return Region(Run{0, extent});
  const auto &[stride, distribution] = piece.axes[level];
  const int part = distribution.partOf(rank);
  const Int last = std::min(distribution.count - 1, extent / stride), tail = last * stride;
  Region share;
  for (Box box : distribution.positions(part)) {
    box.base *= stride;
    for (Box::Axis &axis : box.axis) axis.stride *= stride;
    share |= regionOf(box, stride);
  }
  share = share & Region::repeated(shareOf(piece, level + 1, stride, rank), 0, stride, {0, tail});
  if (distribution.owner(last) == part) share |= shareOf(piece, level + 1, extent - tail, rank).shifted(tail);
  return share;
}

/// The distance at which a piece repeats its inner axes, or 0 if it has no outer axis that is whole.
Int repeatOf(const Piece &piece) {
  if (piece.axes.size() < 2 || piece.axes[0].distribution.parts > 1) return 0;
  const Piece::Axis &outer = piece.axes[0];
  return (piece.bytes.end - piece.origin - 1) / outer.stride < outer.distribution.count ? outer.stride : 0;
}

/// Grows `left` over `right`, if that changes no byte's home.
bool join(Piece &left, const Piece &right) {
  const Int gap = right.bytes.begin - left.bytes.end;
  if (!left.inferred || !right.inferred || left.baseRank != right.baseRank ||
      gap > std::min(left.bytes.size(), right.bytes.size()))
    return false;
  if (left.axes == right.axes && (left.axes.empty() || left.origin == right.origin)) {
    left.bytes.end = right.bytes.end;
    return true;
  }
  // A loop over a triangle reaches a little further into the last row each time.
  if (splitDepth(left) == 1 &&
      right.bytes.end <= left.origin + left.axes[0].distribution.count * left.axes[0].stride) {
    Piece grown = left;
    grown.bytes.end = right.bytes.end;
    const auto home = std::pair{homeOf(left, left.bytes.end - 1).first, right.bytes.end};
    if (homeOf(grown, left.bytes.end - 1) == home && homeOf(right, right.bytes.begin) == home) {
      left = std::move(grown);
      return true;
    }
  }
  // The variables of one array, or its time levels, are alike but for where they start.
  const Int apart = right.origin - left.origin, repeat = repeatOf(left) != 0    ? repeatOf(left)
                                                         : repeatOf(right) != 0 ? repeatOf(right)
                                                                                : apart;
  const auto innerAxes = [](const Piece &piece) {
    return std::span(piece.axes).subspan(repeatOf(piece) != 0 ? 1 : 0);
  };
  const auto fits = [&](const Piece &piece) {
    return repeatOf(piece) == repeat || (repeatOf(piece) == 0 && piece.bytes.end - piece.origin <= repeat);
  };
  if (apart <= 0 || left.axes.empty() || apart % repeat != 0 || !fits(left) || !fits(right) ||
      !std::ranges::equal(innerAxes(left), innerAxes(right)) || innerAxes(left)[0].stride >= repeat)
    return false;
  if (repeatOf(left) == 0) left.axes.insert(left.axes.begin(), {repeat, {}});
  left.bytes.end = right.bytes.end;
  left.axes[0].distribution = Distribution::whole(ceilDiv(left.bytes.end - left.origin, repeat));
  return true;
}

} // namespace

void Piece::sortAxes() { std::ranges::stable_sort(axes, std::greater<>(), &Axis::stride); }

std::vector<Piece> simplified(std::vector<Piece> pieces) {
  std::ranges::sort(pieces, {}, [](const Piece &piece) { return piece.bytes.begin; });
  std::vector<Piece> fewer;
  for (Piece &piece : pieces)
    if (fewer.empty() || !join(fewer.back(), piece)) fewer.push_back(std::move(piece));
  return fewer;
}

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

const Region &Layout::mine() const { return mine_ ? *mine_ : mine_.emplace(ownedBy(rank_)); }

Region Layout::ownedBy(int rank, Run window) const {
  std::vector<Region> shares;
  for (auto at = std::ranges::upper_bound(pieces_, window.begin, {},
                                          [](const Piece &piece) { return piece.bytes.end; });
       at != pieces_.end() && at->bytes.begin < window.end; ++at) {
    int holder = at->baseRank;
    for (const Piece::Axis &axis : at->axes)
      holder += axis.distribution.partOf(rank) * axis.distribution.rankStride;
    if (holder == rank)
      shares.push_back(shareOf(*at, 0, at->bytes.end - at->origin, rank).shifted(at->origin) &
                       Region(at->bytes));
  }
  return Region::unionOf(shares);
}

std::map<int, Region> Layout::byHome(const Region &region) const {
  std::map<int, Region> homes;
  for (Region left = region & covered_; !left.empty();) {
    const int home = homeOf(*pieceAt(left.hull().begin), left.hull().begin).first;
    const Region &part = homes[home] = left & ownedBy(home, left.hull());
    HPDL_ASSERT(!part.empty());
    left -= part;
  }
  return homes;
}

std::vector<Piece> Layout::without(const Region &region) const {
  std::vector<Piece> left;
  for (const Piece &piece : pieces_) {
    const Region rest = Region(piece.bytes) - region;
    for (const Run run : rest.runs()) {
      // What a shrinking loop leaves behind has one home, and can then join its neighbour.
      const auto [home, end] = homeOf(piece, run.begin);
      if (piece.inferred && run != piece.bytes && end >= run.end)
        left.push_back({run, run.begin, {}, home, true});
      else
        left.emplace_back(piece).bytes = run;
    }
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
