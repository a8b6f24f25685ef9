// Describes which rank writes which bytes as a layout, and gives it to bytes that have no home yet.
#include "plan/PlanBuilder.h"

namespace hpdl {
namespace {

/// Columns that come before a loop's first go with that one, and not with the end of the row before.
void startRowsEarly(Piece &piece, Int arrayStart) {
  for (std::size_t level = 1; level < piece.axes.size(); ++level) {
    auto &[stride, distribution] = piece.axes[level];
    const Int row = piece.axes[level - 1].stride, skipped = floorMod(piece.origin - arrayStart, row) / stride;
    if (distribution.parts == 1 || (skipped + distribution.count) * stride > row) continue;
    if (const auto longer = distribution.through(skipped + distribution.count, 1, -skipped, 1)) {
      distribution = *longer;
      piece.origin -= skipped * stride;
    }
  }
}

/// The layout of a write that moves by a fixed number of bytes with each loop that is split.
std::optional<Piece> steadyPiece(PlanBuilder &builder, const Use &use) {
  const Access &access = *use.access;
  if (builder.footprint.nodes[access.pointer].loops != 0) return std::nullopt;
  const auto offsetsAt = [&](const Iterations &iterations) {
    return builder.evaluator.integers(access.offset, iterations);
  };
  const auto isTame = [](const Values &offsets) {
    return !offsets.empty() && offsets.low() > -(Int{1} << 50) && offsets.high() < Int{1} << 50;
  };
  const Iterations middle = Probe(builder.counts, 0).middle;
  const Values sample = offsetsAt(middle);
  if (!isTame(sample)) return std::nullopt;

  Piece piece{.bytes = use.pattern.hull(), .origin = use.origin + sample.low(), .axes = {}, .inferred = true};
  Int finest = noHigh, finestReach = 0;
  for (int loop = 0; loop < maxCollapse; ++loop) {
    const Probe probe(builder.counts, loop);
    const Int count = builder.counts[loop], centre = middle[loop].base;
    if (count == 1 && builder.distributions[loop].parts == 1) continue;
    const Values first = offsetsAt(probe.at(probe.first)), last = offsetsAt(probe.at(probe.last));
    if (probe.first == probe.last || !isTame(first) || !isTame(last)) return std::nullopt;
    const Int slope = (last.low() - first.low()) / (probe.last - probe.first), stride = std::abs(slope);
    if (slope == 0 || last.low() != first.low() + slope * (probe.last - probe.first) ||
        sample.low() != first.low() + slope * (centre - probe.first) || stride > (Int{1} << 56) / count)
      return std::nullopt;
    const auto distribution = slope > 0 ? builder.distributions[loop]
                                        : builder.distributions[loop].through(count, -1, count - 1, 1);
    if (!distribution) return std::nullopt;
    piece.axes.push_back({stride, *distribution});
    piece.origin -= stride * (slope > 0 ? centre : count - 1 - centre);
    if (stride < finest) {
      finest = stride;
      finestReach = stride * (count - 1);
    }
  }
  if (piece.axes.empty()) return std::nullopt;

  // An iteration that writes a column has an axis of its own outside the loop's.
  Int width = access.width;
  for (Box::Axis axis : sample.boxes[0].axes()) {
    if (axis.stride > finestReach)
      piece.axes.push_back({axis.stride, Distribution::whole(ceilDiv(piece.bytes.size(), axis.stride) + 1)});
    else
      width += axis.stride * (axis.count - 1);
  }
  // A loop that skips the first columns still gets whole rows.
  if (const Int margin = floorMod(piece.origin - use.origin, finest); margin + width <= finest)
    piece.origin -= margin;
  piece.bytes.begin = std::max(piece.bytes.begin, piece.origin);
  piece.sortAxes();
  startRowsEarly(piece, use.origin);
  return piece;
}

class Inference {
public:
  Inference(PlanBuilder &builder, std::vector<Region> wanted)
      : builder_(builder), added_(wanted.size()), homeless_(std::move(wanted)) {}

  std::vector<std::vector<Piece>> run(const std::function<bool(const Use &)> &counts) {
    std::vector<const Access *> irregular;
    for (const Use &use : builder_.uses.all()) {
      if (!counts(use) || !builder_.dependsOnIndex(*use.access) ||
          !homeless_[use.block].overlaps(use.pattern.hull()))
        continue;
      if (const auto piece = steadyPiece(builder_, use))
        claim(use.block, *piece);
      else if (irregular.empty() || irregular.back() != use.access)
        irregular.push_back(use.access);
    }
    for (const Access *access : irregular) claimByRank(*access);

    return std::move(added_);
  }

private:
  void claim(int block, const Piece &piece) {
    const Region taken = homeless_[block] & Region(piece.bytes);
    for (Run run : taken.runs()) added_[block].emplace_back(piece).bytes = run;
    homeless_[block] -= taken;
  }

  /// For the rows of a `T**` or of a packed triangle: each rank gets the stretches that it writes.
  void claimByRank(const Access &access) {
    std::map<int, std::vector<std::pair<int, Region>>> byBlock;
    for (int rank = 0; rank < builder_.ranks.size; ++rank) {
      std::map<int, std::vector<Run>> hulls;
      for (const Use &use : builder_.uses.of(StaticSchedule(builder_.distributions).iterationsOf(rank),
                                             [&](const Access &a) { return &a == &access; }))
        if (homeless_[use.block].overlaps(use.pattern.hull())) hulls[use.block].push_back(use.pattern.hull());
      for (auto &[block, runs] : hulls) byBlock[block].emplace_back(rank, Region(std::move(runs)));
    }
    for (const auto &[block, shares] : byBlock) {
      Region all;
      Int total = 0;
      for (const auto &[rank, region] : shares) {
        all |= region;
        total += region.bytes();
      }
      if (total > all.bytes() + all.bytes() / 2) continue;
      for (const auto &[rank, region] : shares) {
        const Region taken = homeless_[block] & region;
        for (Run run : taken.runs()) added_[block].push_back({run, run.begin, {}, rank, true});
        homeless_[block] -= taken;
      }
    }
  }

  PlanBuilder &builder_;
  std::vector<std::vector<Piece>> added_;
  std::vector<Region> homeless_;
};

} // namespace

std::vector<std::vector<Piece>> homesOfWriters(PlanBuilder &builder, std::vector<Region> wanted,
                                               const std::function<bool(const Use &)> &counts) {
  return Inference(builder, std::move(wanted)).run(counts);
}

void inferLayouts(PlanBuilder &builder) {
  if (builder.isSingle()) return;
  const auto isBoundedWrite = [](const Use &use) { return isWrite(*use.access) && !use.pattern.unbounded(); };
  std::vector<Region> homeless;
  homeless.reserve(builder.blocks.size());
  for (const BlockPlan &block : builder.blocks)
    homeless.push_back(maySpread(block.block)
                           ? hullsOf(block.usesWhere(isBoundedWrite)) - block.state.layout->covered()
                           : Region());
  std::vector<std::vector<Piece>> added = homesOfWriters(builder, std::move(homeless), isBoundedWrite);
  for (std::size_t k = 0; k < added.size(); ++k) {
    if (added[k].empty()) continue;
    auto &layout = builder.blocks[k].state.layout;
    added[k].insert(added[k].end(), layout->pieces().begin(), layout->pieces().end());
    layout = std::make_shared<Layout>(simplified(std::move(added[k])), builder.ranks.me);
  }
}

} // namespace hpdl
