// Turns the `spread` lines of a footprint into layouts.
#include "plan/Plan.h"

#include <utility>

namespace hpdl {
namespace {

/// Where an array, or one row of a `T**`, begins.
struct Start {
  Block block;
  Int offset;
  int baseRank;
};

struct Request {
  Block block;
  std::vector<Piece> pieces;
};

class Decomposer {
public:
  Decomposer(Evaluator &evaluator, Store &store, Ranks ranks)
      : evaluator_(evaluator), store_(store), ranks_(ranks) {}

  /// A layout changes only the speed, so whatever makes no sense here is passed over.
  std::vector<Request> requestsOf(const Spread &spread) {
    const Pointers pointers = evaluator_.pointers(spread.pointer);
    const Values offset = evaluator_.integers(spread.offset);
    if (pointers.addresses.size() != 1 || pointers.addresses[0] == 0 || !offset.single()) return {};
    const auto block = evaluator_.targetOf(spread.pointer, pointers.addresses[0], offset, 1).block;
    if (!block) return {};

    requests_.clear();
    requestAt_.clear();
    grid_ =
        gridShape(ranks_.size, static_cast<int>(std::ranges::count(spread.axes, true, &Spread::Axis::split)));
    amidPointers_ = spread.amidPointers;
    nextSplit_ = 0;
    rankStride_ = ranks_.size;
    std::vector<Start> starts{{*block, pointers.addresses[0] + offset.low() - block->start, 0}};
    for (auto first = spread.axes.begin(); first != spread.axes.end();) {
      auto last = std::find_if(first, spread.axes.end(),
                               [](const Spread::Axis &axis) { return axis.rows != noExpr; });
      if (last != spread.axes.end()) ++last;
      starts = layOut(starts, {first, last});
      first = last;
    }
    return std::move(requests_);
  }

private:
  /// An extent of 0 is as many as fit.
  std::optional<std::vector<Piece::Axis>> shapeOf(std::span<const Spread::Axis> axes) {
    std::vector<Piece::Axis> shape;
    for (const Spread::Axis &axis : axes) {
      const auto extent = evaluator_.integers(axis.extent).single();
      const auto stride = evaluator_.integers(axis.stride).single();
      if (!stride || *stride <= 0 || (extent && *extent <= 0)) return std::nullopt;
      Distribution distribution = Distribution::whole(extent.value_or(0));
      if (axis.split) {
        distribution.parts = grid_[nextSplit_++];
        distribution.rankStride = rankStride_ /= distribution.parts;
      }
      if (axis.cycle != noExpr)
        distribution.cycle = std::max<Int>(evaluator_.integers(axis.cycle).single().value_or(1), 1);
      shape.push_back({*stride, distribution});
    }
    return shape;
  }

  static Piece fit(std::vector<Piece::Axis> shape, const Start &start, Int room) {
    Int size = 0;
    for (Int outer = room; auto &[stride, distribution] : shape) {
      const Int most = ceilDiv(distribution.count > 0 || outer < stride ? room : outer, stride);
      distribution.count = distribution.extent =
          distribution.count > 0 ? std::min(distribution.count, most) : most;
      distribution.cycle = std::min(distribution.cycle, distribution.count);
      size = std::max(size, distribution.count * stride);
      outer = stride;
    }
    return {
        {start.offset, start.offset + std::min(size, room)}, start.offset, std::move(shape), start.baseRank};
  }

  /// Lays out the axes that lie in one allocation, and returns the rows behind them.
  std::vector<Start> layOut(const std::vector<Start> &starts, std::span<const Spread::Axis> axes) {
    const auto shape = shapeOf(axes);
    if (!shape) return {};
    const Expr rowsAt = axes.back().rows;
    const auto rowOffset = rowsAt == noExpr ? std::nullopt : evaluator_.integers(rowsAt).single();

    // Rows may lie in one block, where each ends at the next.
    std::map<Address, bool> taken;
    for (const Start &start : starts) taken[start.block.start + start.offset] = false;
    std::vector<Start> rows;
    for (const Start &start : starts) {
      const auto at = taken.find(start.block.start + start.offset), next = std::next(at);
      if (std::exchange(at->second, true) || !Run{0, start.block.size}.holds(start.offset)) continue;
      const Int room = std::min(start.block.slotAt(at->first).end - at->first,
                                next == taken.end() ? noHigh : next->first - at->first);
      Piece piece = fit(*shape, start, room);
      if (rowOffset) findRows(start.block, piece, 0, start.offset + *rowOffset, start.baseRank, rows);
      piece.sortAxes();
      piece.holdsPointers = amidPointers_ || rowsAt != noExpr;
      // A table of rows has a layout whatever its size, for loops to align with.
      if (!maySpread(start.block) && !(rowOffset && start.block.storage != Storage::Object)) continue;
      const auto [request, added] = requestAt_.try_emplace(start.block.start, requests_.size());
      if (added) requests_.push_back({start.block, {}});
      requests_[request->second].pieces.push_back(std::move(piece));
    }
    return rows;
  }

  void findRows(const Block &table, const Piece &piece, std::size_t level, Int offset, int rank,
                std::vector<Start> &rows) {
    if (level < piece.axes.size()) {
      const auto &[stride, distribution] = piece.axes[level];
      for (Int k = 0; k < distribution.count; ++k)
        findRows(table, piece, level + 1, offset + k * stride,
                 rank + distribution.owner(k) * distribution.rankStride, rows);
      return;
    }
    Address row = 0;
    if (offset < 0 || offset + Int{sizeof row} > table.size ||
        !store_.load(table.start + offset, &row, sizeof row))
      return;
    if (const auto block = row == 0 ? std::nullopt : store_.find(row))
      rows.push_back({*block, row - block->start, rank});
  }

  Evaluator &evaluator_;
  Store &store_;
  Ranks ranks_;
  std::vector<int> grid_;
  int nextSplit_ = 0, rankStride_ = 1;
  bool amidPointers_ = false;
  std::vector<Request> requests_;
  std::unordered_map<Address, std::size_t> requestAt_;
};

/// A large array, such as a vector that every rank has filled, shrinks to its shares even if no loop writes
/// it.
void leaveToHomes(const Block &block, State &state, const Region &fresh) {
  constexpr Int large = Int{32} << 20;
  if (block.storage != Storage::Heap || block.size < large) return;
  Region plain;
  for (const Piece &piece : state.layout->pieces())
    if (!piece.holdsPointers) plain.append(piece.bytes);
  const Region leaving = (plain & fresh) - state.stale;
  if (leaving.empty()) return;
  state.stale |= leaving;
  state.dropCopies(leaving);
}

} // namespace

Plan planDecompose(const Footprint &footprint, std::span<const Int> arguments, Ranks ranks, Store &store) {
  Evaluator evaluator(footprint, arguments, store);
  Decomposer decomposer(evaluator, store, ranks);

  // Where two arrays of one directive overlap the later wins, and each byte moves once.
  struct Change {
    Block block;
    Region where;
    std::vector<Piece> pieces;
  };
  std::vector<Change> changes;
  std::unordered_map<Address, std::size_t> changeAt;
  for (const Spread &spread : footprint.spreads)
    for (Request &request : decomposer.requestsOf(spread)) {
      const auto [at, added] = changeAt.try_emplace(request.block.start, changes.size());
      if (added) changes.push_back({request.block, {}, {}});
      Change &change = changes[at->second];
      const Layout fresh(std::move(request.pieces), ranks.me);
      if (!change.pieces.empty())
        change.pieces = Layout(std::move(change.pieces), ranks.me).without(fresh.covered());
      change.where |= fresh.covered();
      if (std::ranges::any_of(spread.axes, &Spread::Axis::split))
        change.pieces.insert(change.pieces.end(), fresh.pieces().begin(), fresh.pieces().end());
    }

  Plan plan;
  for (Change &change : changes) {
    State &state = plan.changes.emplace_back(change.block, store.state(change.block)).second;
    const Region fresh = change.where - state.layout->covered();
    relayout(change.block, state, change.where, std::move(change.pieces), ranks, plan.before);
    leaveToHomes(change.block, state, fresh);
    plan.digest = mixHash(plan.digest, state.layout->hash());
  }
  return plan;
}

} // namespace hpdl
