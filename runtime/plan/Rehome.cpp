// Moves inferred homes to the ranks that write there, so that results need not be sent back. A loop that
// shrinks then moves only the rows that change hands, and a transposed array stays so until it is needed
// back.
#include "plan/PlanBuilder.h"

namespace hpdl {
namespace {

/// Every rank must come to the same decision, so all of them look at the same few ranks.
constexpr int mostSamples = 8;

/// What some ranks write in one block.
using Samples = std::vector<std::pair<int, Region>>;

Int bytesAway(const Samples &samples, const Layout &layout) {
  Int bytes = 0;
  for (const auto &[rank, written] : samples)
    bytes += (written - layout.ownedBy(rank, written.hull())).bytes();
  return bytes;
}

/// A boundary or a panel is not worth a piece of its own.
bool isSliver(Int bytes, const Layout &layout) { return 32 * bytes < layout.covered().bytes(); }

/// A layout gives a rank whole stretches, so data that the loop does not write may have to move with the
/// rest.
bool pays(const BlockPlan &block, const Samples &samples, const Layout &next, const Region &where) {
  const Layout &now = *block.state.layout;
  const Int away = bytesAway(samples, now);
  if (2 * bytesAway(samples, next) >= away) return false;
  if (next.pieces().size() > now.pieces().size() && isSliver(where.bytes(), now)) return false;
  Int dragged = 0, owned = 0;
  for (const auto &[rank, written] : samples) {
    const Region share = next.ownedBy(rank);
    owned += share.bytes();
    dragged += ((share & block.state.stale) - now.ownedBy(rank) - written).bytes();
  }
  // An edge that creeps along is crossed once, and would otherwise be crossed by every later run.
  return dragged <= away || (dragged <= 16 * away && 8 * dragged <= owned);
}

/// Whether each iteration takes the start of what it writes from an index array. A count of slots does not.
bool loadsItsStart(const Footprint &footprint, Expr expr) {
  if (!loadsByIteration(footprint, expr)) return false;
  const Node &node = footprint.nodes[expr];
  if (node.op == Op::Range) return loadsItsStart(footprint, node.a);
  return node.op == Op::Load || loadsItsStart(footprint, node.a) || loadsItsStart(footprint, node.b) ||
         loadsItsStart(footprint, node.c);
}

Region inferredIn(const Layout &layout) {
  Region bytes;
  for (const Piece &piece : layout.pieces())
    if (piece.inferred) bytes.append(piece.bytes);
  return bytes;
}

} // namespace

void followWriters(PlanBuilder &builder) {
  const Footprint &footprint = builder.footprint;
  if (footprint.kind != Footprint::Kind::Independent || builder.schedule == Footprint::Clause::Dynamic)
    return;
  // Each list of indices would pull the homes another way.
  const auto isDirect = [&](const Access &access) {
    return isWrite(access) && builder.dependsOnIndex(access) && !loadsItsStart(footprint, access.offset) &&
           !loadsByIteration(footprint, access.pointer);
  };
  const auto counts = [&](const Use &use) { return !use.pattern.unbounded() && isDirect(*use.access); };

  std::vector<Region> movable;
  movable.reserve(builder.blocks.size());
  for (const BlockPlan &block : builder.blocks)
    movable.push_back(hullsOf(block.usesWhere(counts)) & inferredIn(*block.state.layout));
  if (std::ranges::all_of(movable, &Region::empty)) return;

  std::vector<Samples> samples(movable.size());
  const int ranks = builder.ranks.size, taken = std::min(ranks, mostSamples);
  for (int k = 0; k < taken; ++k) {
    const int rank = k * (ranks - 1) / std::max(taken - 1, 1);
    for (const Use &use : builder.uses.of(builder.plan.schedule->iterationsOf(rank), isDirect)) {
      if (use.pattern.unbounded() || movable[use.block].empty()) continue;
      Samples &some = samples[use.block];
      if (some.empty() || some.back().first != rank) some.emplace_back(rank, Region());
      some.back().second |= use.pattern.region() & movable[use.block];
    }
  }
  for (std::size_t k = 0; k < movable.size(); ++k)
    if (bytesAway(samples[k], *builder.blocks[k].state.layout) == 0) movable[k] = {};

  std::vector<std::vector<Piece>> pieces = homesOfWriters(builder, std::move(movable), counts);
  for (std::size_t k = 0; k < pieces.size(); ++k) {
    BlockPlan &block = builder.blocks[k];
    std::erase_if(pieces[k], [&](const Piece &piece) {
      return !piece.axes.empty() && isSliver(piece.bytes.size(), *block.state.layout);
    });
    if (pieces[k].empty()) continue;
    Region where = Layout(pieces[k], builder.ranks.me).covered();
    std::ranges::move(block.state.layout->without(where), std::back_inserter(pieces[k]));
    auto next = std::make_shared<const Layout>(simplified(std::move(pieces[k])), builder.ranks.me);
    if (!pays(block, samples[k], *next, where)) continue;
    block.rehomed = std::move(where);
    block.newLayout = std::move(next);
  }
}

} // namespace hpdl
