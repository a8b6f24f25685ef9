// Chooses who runs which iterations: where the data is, if an access says so.
#include "plan/PlanBuilder.h"

#include <cmath>
#include <numeric>
#include <set>
#include <utility>

namespace hpdl {

Probe::Probe(const Counts &counts, int loop) : loop(loop) {
  for (int k = 0; k < maxCollapse; ++k) middle[k].base = counts[k] / 2;
  // Away from the ends, where indices wrap or are clamped, and a whole number of steps of (i + d) / c apart.
  const Int count = counts[loop];
  first = count < 4 ? 0 : count / 4;
  last = count < 4 ? count - 1 : count - 1 - count / 4;
  for (Int multiple : {24, 12, 4, 2})
    if (last - first >= multiple) {
      last -= (last - first) % multiple;
      break;
    }
}

Iterations Probe::at(Int t) const {
  Iterations iterations = middle;
  iterations[loop].base = t;
  return iterations;
}

namespace {

/// So many iterations are worth sharing, wherever their data is.
constexpr Int worthSharing = 32;
constexpr Int widestHalo = 16;

Distributions undivided(const Counts &counts) {
  return {Distribution::whole(counts[0]), Distribution::whole(counts[1]), Distribution::whole(counts[2])};
}

/// Splits the outermost loop that is long. A short one usually counts the variables at each point, which
/// other loops use together. If none is long, all are split.
Distributions blocks(const Counts &counts, int ranks, bool outerOnly) {
  constexpr Int shortest = 16;
  Distributions distributions = undivided(counts);
  const auto *longOne =
      std::ranges::find_if(counts, [&](Int count) { return count >= std::max(shortest, Int{4} * ranks); });
  if (outerOnly || longOne != counts.end()) {
    distributions[outerOnly ? 0 : longOne - counts.begin()].parts = ranks;
    return distributions;
  }
  for (int loop = 0; int parts : gridShape(ranks, counts[2] > 1 ? 3 : counts[1] > 1 ? 2 : 1)) {
    distributions[loop].parts = parts;
    distributions[loop++].rankStride = ranks /= parts;
  }
  return distributions;
}

/// One step of an access: to its element, or to an entry of a table of rows on the way there.
struct Level {
  Expr pointer, offset;
};

class Aligner {
public:
  Aligner(PlanBuilder &builder, bool inferred) : builder_(builder), inferred_(inferred) {}

  std::optional<Distributions> align(const Access &access) {
    // The pointer of an access that never happens may hold other leftovers in each run, and on each rank.
    if (!std::ranges::binary_search(builder_.uses.all(), &access, {}, &Use::access)) return std::nullopt;
    Distributions distributions = undivided(builder_.counts);
    for (Level level{access.pointer, access.offset};;) {
      alignLevel(access, level, distributions);
      const Node &pointer = builder_.footprint.nodes[level.pointer];
      if (pointer.op != Op::LoadPointer || pointer.loops == 0) break;
      level = {pointer.a, pointer.b};
    }
    const int ranks = builder_.ranks.size;
    if (distributions[0].parts * distributions[1].parts * distributions[2].parts == ranks)
      return distributions;

    // The loop follows only some axes of a grid. Finer blocks of one axis keep every rank busy.
    auto *followed = std::ranges::find_if(
        distributions, [](const Distribution &distribution) { return distribution.parts > 1; });
    if (followed == distributions.end() || followed->cycle > 0) return std::nullopt;
    Distributions refined = undivided(builder_.counts);
    Distribution &distribution = refined[followed - distributions.begin()] = *followed;
    distribution.parts = ranks;
    distribution.rankStride = 1;
    return refined;
  }

private:
  std::optional<Int> offsetAt(Level level, const Iterations &iterations) {
    const Values offsets = builder_.evaluator.integers(level.offset, iterations);
    if (offsets.empty() || std::abs(static_cast<double>(offsets.low())) > 0x1p50) return std::nullopt;
    return offsets.low();
  }

  void alignLevel(const Access &access, Level level, Distributions &distributions) {
    const unsigned loops = builder_.footprint.nodes[level.offset].loops;
    if (loops == 0) return;
    const Iterations middle = Probe(builder_.counts, 0).middle;
    const Pointers pointers = builder_.evaluator.pointers(level.pointer, middle);
    const auto offset = offsetAt(level, middle);
    if (pointers.addresses.empty() || pointers.addresses[0] == 0 || !offset) return;

    const Address pointer = pointers.addresses[0];
    const auto target =
        level.pointer == access.pointer ? builder_.uses.target(access, pointer) : std::nullopt;
    const auto block = target ? builder_.blocks[target->first].block : builder_.store.find(pointer + *offset);
    if (!block || block->storage == Storage::Object || block->storage == Storage::Unknown) return;
    const Int origin = pointer - block->start;
    const State &state = target ? builder_.blocks[target->first].state : builder_.store.state(*block);
    const Piece *piece = state.layout->pieceAt(origin + *offset);
    if (piece == nullptr || piece->inferred != inferred_) return;

    for (std::size_t axis = 0; axis < piece->axes.size(); ++axis)
      for (int loop = 0; loop < maxCollapse && piece->axes[axis].distribution.parts > 1; ++loop) {
        if ((loops >> loop & 1U) == 0 || distributions[loop].parts > 1) continue;
        auto distribution = followLaps(level, origin - piece->origin, *piece, axis, loop);
        if (!distribution) distribution = follow(level, origin - piece->origin, *piece, axis, loop);
        if (distribution) {
          distributions[loop] = *distribution;
          break;
        }
      }
  }

  /// For a flat loop over several variables that lie one after another, each of which is split in blocks.
  std::optional<Distribution> followLaps(Level level, Int origin, const Piece &piece, std::size_t axis,
                                         int loop) {
    constexpr Int shortestChunk = 64;
    const auto &[stride, inner] = piece.axes[axis];
    if (axis != 1 || piece.axes[0].distribution.parts > 1 || inner.cycle > 0 || inner.scale != inner.divisor)
      return std::nullopt;
    const Probe probe(builder_.counts, loop);
    const auto first = offsetAt(level, probe.at(0)), second = offsetAt(level, probe.at(1)),
               last = offsetAt(level, probe.at(probe.last));
    if (!first || !second || !last) return std::nullopt;
    const Int step = *second - *first, lap = piece.axes[0].stride, count = builder_.counts[loop];
    if (step <= 0 || step > stride || *last - *first != step * probe.last || 2 * step * count < 3 * lap ||
        lap < shortestChunk * step * inner.parts || 10 * inner.count * stride < 9 * lap)
      return std::nullopt;
    const Distribution laps{.parts = inner.parts, .rankStride = inner.rankStride, .cycle = 1};
    return laps.through(count, inner.parts * step, inner.parts * (origin + *first), lap);
  }

  /// The distribution that keeps a loop with its position along one axis, if that position moves steadily.
  std::optional<Distribution> follow(Level level, Int origin, const Piece &piece, std::size_t axis,
                                     int loop) {
    const Probe probe(builder_.counts, loop);
    const Int count = builder_.counts[loop], stride = piece.axes[axis].stride;
    // In bytes from the start of the axis.
    const auto along = [&](Int t) -> std::optional<Int> {
      auto offset = offsetAt(level, probe.at(t));
      if (!offset) return std::nullopt;
      *offset += origin;
      for (std::size_t outer = 0; outer < axis; ++outer)
        *offset = floorMod(*offset, piece.axes[outer].stride);
      return offset;
    };
    Int first = probe.first;
    const auto start = along(first);
    while (first > 0 && probe.first - first < 8 && along(first - 1) == start) --first;
    const Int apart = probe.last - probe.first, half = apart / 2;
    const auto end = along(first + apart), between = along(first + half);
    if (!start || !end || !between) return std::nullopt;

    const Distribution &distribution = piece.axes[axis].distribution;
    const Int from = floorDiv(*start, stride), moved = floorDiv(*end, stride) - from;
    if (count == 1) return distribution.through(1, 0, from, 1);
    if (moved == 0) return std::nullopt;
    const double expected =
        static_cast<double>(*end - *start) * static_cast<double>(half) / static_cast<double>(apart);
    if (std::abs(static_cast<double>(*between - *start) - expected) > static_cast<double>(stride))
      return std::nullopt;

    std::optional<Distribution> result;
    if (moved % apart == 0) {
      result = distribution.through(count, moved / apart, from - moved / apart * first, 1);
    } else {
      const Int common = std::gcd(*end - *start, apart), bytes = (*end - *start) / common,
                steps = apart / common;
      if (static_cast<double>(std::abs(*start) + std::abs(bytes) + stride) *
              static_cast<double>(steps + count) <
          0x1p60)
        result = distribution.through(count, bytes, *start * steps - bytes * first, stride * steps);
    }
    // Each rank's iterations would have no short description.
    if (result && result->cycle > 0 && std::abs(result->scale) > 64) return std::nullopt;
    return result;
  }

  PlanBuilder &builder_;
  bool inferred_;
};

/// The user's layout is followed unless it leaves one rank with all the work; an inferred one only while it
/// is fair. The edges of a loop that drifts have to move sooner or later, so waiting saves nothing.
bool isWorthFollowing(const PlanBuilder &builder, const Distributions &distributions, bool inferred) {
  double total = 1, busiest = 1;
  for (const Distribution &distribution : distributions) {
    total *= static_cast<double>(distribution.count);
    busiest *=
        static_cast<double>(std::max({distribution.share(distribution.owner(0)),
                                      distribution.share(distribution.owner(distribution.count / 2)),
                                      distribution.share(distribution.owner(distribution.count - 1))}));
  }
  if (!inferred) return busiest < total || total < worthSharing;
  const double mean = total / builder.ranks.size;
  return busiest <= (builder.drifts ? std::ceil(1.03 * mean) : 1.3 * mean + 1);
}

/// Of the reads of a stencil, follows the middle one. Otherwise each inferred layout would be a row further
/// off.
Distributions centred(PlanBuilder &builder, bool inferred, Distributions chosen) {
  std::array<std::set<Int>, maxCollapse> shifts;
  for (const Access &access : builder.footprint.accesses) {
    auto other = access.verb == Verb::Read ? Aligner(builder, inferred).align(access) : std::nullopt;
    for (int loop = 0; other && loop < maxCollapse; ++loop) {
      const Int shift = std::exchange((*other)[loop].shift, chosen[loop].shift);
      if ((*other)[loop] == chosen[loop] &&
          std::abs(shift - chosen[loop].shift) <= widestHalo * chosen[loop].divisor)
        shifts[loop].insert(shift);
    }
  }
  for (int loop = 0; loop < maxCollapse; ++loop)
    if (chosen[loop].cycle == 0)
      chosen[loop].shift = std::midpoint(*shifts[loop].begin(), *shifts[loop].rbegin());
  return chosen;
}

/// A loop that takes its index apart, as in `a[k / n][k % n]`, is cut between rows. Then no two ranks seem to
/// write the same one.
void cutBetweenRows(PlanBuilder &builder, Distribution &distribution) {
  const Footprint &footprint = builder.footprint;
  const Probe probe(builder.counts, 0);
  for (const Node &node : footprint.nodes) {
    if ((node.op != Op::Div && node.op != Op::Udiv) || footprint.nodes[node.a].loops != 1 ||
        footprint.nodes[node.b].loops != 0)
      continue;
    const auto length = builder.evaluator.integers(node.b).single(),
               first = builder.evaluator.integers(node.a, probe.at(0)).single(),
               last = builder.evaluator.integers(node.a, probe.at(distribution.count - 1)).single();
    if (!length || !first || !last || *first < 0 || *length <= 1 ||
        *last - *first != distribution.count - 1 ||
        distribution.count / *length < Int{4} * distribution.parts)
      continue;
    distribution.divisor = *length;
    distribution.shift = *first % *length;
    distribution.extent = ceilDiv(distribution.shift + distribution.count, *length);
    return;
  }
}

Int chunkOf(PlanBuilder &builder) {
  // Fine enough to even out the work, and few enough that asking for them takes no time.
  constexpr Int chunksPerRank = 256;
  const Footprint &footprint = builder.footprint;
  const Int usual = builder.schedule == Footprint::Clause::Dynamic
                        ? builder.counts[0] / (chunksPerRank * builder.ranks.size)
                        : 1;
  const auto given =
      footprint.chunk == noExpr ? std::nullopt : builder.evaluator.integers(footprint.chunk).single();
  return std::clamp<Int>(given.value_or(usual), 1, builder.counts[0]);
}

/// The turn goes by the value of the index. So a row keeps its rank while a loop's start moves on, as it does
/// in a factorisation.
Distribution inTurn(PlanBuilder &builder) {
  Distribution distribution = Distribution::whole(builder.counts[0]);
  distribution.parts = builder.ranks.size;
  const Int chunk = distribution.cycle = chunkOf(builder);
  const Footprint &footprint = builder.footprint;
  if (builder.schedule != Footprint::Clause::Cyclic || footprint.ordered) return distribution;
  const Probe probe(builder.counts, 0);
  const auto first = builder.evaluator.integers(footprint.indices[0], probe.at(0)).single(),
             second = builder.evaluator.integers(footprint.indices[0], probe.at(1)).single();
  if (!first || !second || *first == *second || *first == noLow) return distribution;
  distribution.shift = floorMod(floorDiv(*first / (*second - *first), chunk), builder.ranks.size) * chunk;
  distribution.extent += distribution.shift;
  return distribution;
}

} // namespace

std::optional<Int> dynamicChunk(PlanBuilder &builder) {
  if (builder.schedule != Footprint::Clause::Dynamic || builder.keepsOrder) return std::nullopt;
  const Int chunk = chunkOf(builder);
  return ceilDiv(builder.counts[0], chunk) > builder.ranks.size ? std::optional(chunk) : std::nullopt;
}

Distributions chooseDistributions(PlanBuilder &builder) {
  if (builder.isSingle()) return undivided(builder.counts);
  // These only give homes to what the loop writes.
  if (dynamicChunk(builder)) return blocks(builder.counts, builder.ranks.size, true);
  const Footprint &footprint = builder.footprint;
  if (footprint.kind == Footprint::Kind::Plain)
    if (const auto distributions = distributeToFirstOwner(builder)) return *distributions;
  if (builder.schedule == Footprint::Clause::Cyclic || builder.schedule == Footprint::Clause::Dynamic) {
    Distributions distributions = undivided(builder.counts);
    distributions[0] = inTurn(builder);
    return distributions;
  }
  // OpenMP lets the iterations of one chunk depend on each other.
  if (const Int chunk = chunkOf(builder); chunk > 1) {
    Distributions distributions = blocks(builder.counts, builder.ranks.size, true);
    distributions[0].divisor = chunk;
    distributions[0].extent = ceilDiv(builder.counts[0], chunk);
    return distributions;
  }
  // Output is ordered by chunk, so a chunk of a loop with effects holds whole iterations of the outermost
  // loop. An `ordered` loop also has only one chunk for each rank.
  const bool outerOnly = footprint.effects || footprint.ordered;
  const auto keepsOrder = [&](const Distributions &distributions) {
    return (!outerOnly || distributions[1].parts * distributions[2].parts == 1) &&
           (!footprint.ordered || distributions[0].cycle == 0);
  };
  // To share out a few microseconds of work fairly would take longer.
  constexpr Int few = 1024;
  const bool isTiny = footprint.light && builder.counts[0] * builder.counts[1] * builder.counts[2] <= few;
  if (builder.schedule == Footprint::Clause::None)
    for (bool inferred : {false, true})
      // A few samples of an index array say little about the rest of it, so such accesses come last.
      for (const auto &[indirect, writes] :
           {std::pair{false, true}, {false, false}, {true, true}, {true, false}})
        for (const Access &access : footprint.accesses) {
          if ((writes ? !isWrite(access) : access.verb != Verb::Read) ||
              loadsIndex(footprint, access.offset) != indirect)
            continue;
          const auto distributions = Aligner(builder, inferred).align(access);
          if (distributions && keepsOrder(*distributions) &&
              ((inferred && isTiny) || builder.isRelay() ||
               isWorthFollowing(builder, *distributions, inferred)))
            return writes ? *distributions : centred(builder, inferred, *distributions);
        }
  Distributions distributions = blocks(builder.counts, builder.ranks.size, outerOnly);
  if (builder.schedule == Footprint::Clause::None && distributions[0].parts > 1)
    cutBetweenRows(builder, distributions[0]);
  return distributions;
}

} // namespace hpdl
