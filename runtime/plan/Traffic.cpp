// Finds the peers that this rank deals with, and what passes between them before and after a construct.
#include "plan/PlanBuilder.h"

namespace hpdl {
namespace {

/// By block.
using Hulls = std::map<int, Run>;

/// What one rank does to one block.
struct Touch {
  Region needed, compared, sure;
};

Elements elementsOf(const Use &use) {
  const Int width = use.access->width, period = std::max(width, use.pattern.lattice());
  return {floorMod(use.pattern.anchor(), period), period, width};
}

class Traffic {
public:
  explicit Traffic(PlanBuilder &builder)
      : builder_(builder), schedule_(*builder.plan.schedule), me_(builder.ranks.me) {}

  void plan() {
    Hulls all;
    for (int k = 0; k < std::ssize(builder_.blocks); ++k) {
      const BlockPlan &block = builder_.blocks[k];
      const Run moving = block.state.stale.hull().joined(block.written.hull());
      if (moving.empty()) continue;
      all[k] = moving;
      const Run home = block.state.layout->mine().hull().joined(block.homesAfter().mine().hull());
      interest_[k] = (home & moving).joined(block.everywhere.hull());
      for (const Use *use : block.uses) {
        if (use->access->verb == Verb::Read ? block.state.stale.empty() : !PlanBuilder::merges(*use))
          continue;
        relevant_.push_back(use->access);
        if (const Run hull = use->pattern.hull() & moving; !hull.empty())
          builder_.plan.digest = mixHash(builder_.plan.digest, hull.begin, hull.end);
      }
    }
    std::ranges::sort(relevant_);
    visit(0, builder_.ranks.size - 1, all);
    for (const auto &[k, hull] : all) finish(builder_.blocks[k], touches_[k]);
  }

private:
  std::vector<Use> usesOf(std::span<const Iterations> iterations) const {
    return builder_.uses.of(
        iterations, [&](const Access &access) { return std::ranges::binary_search(relevant_, &access); });
  }

  /// Halves the ranks, and leaves out those whose hull misses this rank's data. Each rank's bytes are cut to
  /// the hulls on the way down, so that the two ends of a message agree however the evaluator approximates.
  void visit(int first, int last, const Hulls &outer) {
    if (first == last) return visitRank(first, outer);
    const int middle = first + (last - first) / 2;
    for (const auto &[from, to] : {std::pair{first, middle}, std::pair{middle + 1, last}}) {
      const auto iterations = schedule_.hullOf(from, to);
      if (!iterations) continue;
      if (from == to) {
        visitRank(from, outer);
        continue;
      }
      Hulls inner;
      for (const Use &use : usesOf({&*iterations, 1}))
        if (const auto at = outer.find(use.block); at != outer.end())
          inner[use.block] = inner[use.block].joined(use.pattern.hull() & at->second);
      if (me_ < from || me_ > to)
        std::erase_if(inner, [&](const auto &hull) { return (hull.second & interest_[hull.first]).empty(); });
      if (!inner.empty()) visit(from, to, inner);
    }
  }

  void visitRank(int rank, const Hulls &hulls) {
    const std::vector<Use> uses = usesOf(schedule_.iterationsOf(rank));
    std::map<int, std::array<std::vector<const Use *>, 3>> byBlock;
    for (const Use &use : uses) {
      const auto hull = hulls.find(use.block);
      if (hull == hulls.end() || (use.pattern.hull() & window(rank, *hull)).empty()) continue;
      if (use.access->verb == Verb::Read || PlanBuilder::merges(use))
        byBlock[use.block][use.access->verb == Verb::Read ? 0 : use.surelyWrites() ? 2 : 1].push_back(&use);
    }
    for (const auto &[k, groups] : byBlock) {
      BlockPlan &block = builder_.blocks[k];
      const Run within = window(rank, *hulls.find(k));
      if (rank == me_) block.delivered = within;
      // A write that may not happen is also a read.
      const Region unsure = regionOf(groups[1], within) & block.written,
                   sure = regionOf(groups[2], within) & block.written;
      touches_[k][rank] = {regionOf(groups[0], within & block.state.stale.hull()) | unsure, unsure - sure,
                           sure};
    }
  }

  Run window(int rank, const Hulls::value_type &hull) {
    return rank == me_ ? hull.second : hull.second & interest_[hull.first];
  }

  /// Who needs what this rank has written there.
  std::map<int, Region> destinations(const BlockPlan &block, const Region &region) const {
    const Layout &layout = *block.state.layout;
    std::map<int, Region> result = layout.byHome(region - layout.mine() - block.everywhere);
    const Region common = region & block.everywhere;
    for (int peer = 0; peer < builder_.ranks.size && !common.empty(); ++peer)
      if (peer != me_) result[peer] |= common;
    return result;
  }

  void planMerges(const BlockPlan &block, std::map<int, Touch> &touches, const Region &kept) {
    const std::map<int, Region> out = destinations(block, touches[me_].compared);
    std::vector<std::pair<int, Region>> in;
    for (const auto &[rank, touch] : touches)
      if (Region region = rank == me_ ? Region() : touch.compared & kept; rank == me_ || !region.empty())
        in.emplace_back(rank, std::move(region));
    if (out.empty() && in.size() == 1) return;
    std::ranges::sort(in, {}, [&](const auto &from) { return schedule_.orderOf(from.first); });

    for (const auto &[accumulation, bytes] : block.kinds) {
      Merge merge{block.block.start, accumulation, {}, {}, {}};
      for (const Use *use : block.uses)
        if ((use->access->readModifyWrite || (use->access->inPlace && block.mayCollide) ||
             (use->access->times != noExpr && block.hasEndlessScatter)) &&
            std::ranges::count(merge.readModifyWrites, elementsOf(*use)) == 0)
          merge.readModifyWrites.push_back(elementsOf(*use));
      for (const auto &[peer, region] : out)
        if (Region part = region & bytes; !part.empty()) merge.out[peer] = std::move(part);
      Region arriving;
      for (const auto &[rank, region] : in)
        if (Region part = region & bytes; rank == me_ || !part.empty())
          arriving |= merge.in.emplace_back(rank, std::move(part)).second;
      if (merge.out.empty() && arriving.empty()) continue;
      std::ranges::find(merge.in, me_, &std::pair<int, Region>::first)->second = merge.undo =
          std::move(arriving);
      builder_.plan.merges.push_back(std::move(merge));
    }
  }

  /// What no rank will look at before it has been written, unless the loop is left half done.
  Region overwritten(const BlockPlan &block) const {
    const auto isSure = [&](const Use *use) {
      return !use->surelyWrites() || isSureOnEveryRank(builder_, *use);
    };
    if (builder_.footprint.effects || builder_.footprint.throws) return {};
    Region outputs = outputsOf(builder_, block) & block.written;
    return !outputs.empty() && std::ranges::all_of(block.uses, isSure) ? outputs : Region();
  }

  /// What its home sends to the rank in the stages of a pipeline, and so need not send before them.
  Region handedOver(const BlockPlan &block, int rank) const {
    Region bytes;
    for (const auto &[stage, transfers] : builder_.plan.pipeline->handovers)
      for (const auto &[peer, parts] : rank == me_ ? transfers.receives : transfers.sends)
        for (const Part &part : parts)
          if (stage != noHigh && part.start == block.block.start && (rank == me_ || rank == peer))
            bytes |= part.region & block.state.layout->ownedBy(rank == me_ ? peer : me_, part.region.hull());
    return bytes;
  }

  void finish(BlockPlan &block, std::map<int, Touch> &touches) {
    Plan &plan = builder_.plan;
    State &state = block.state;
    for (const auto &[rank, touch] : touches) {
      const Region needed =
          plan.pipeline ? touch.needed - (handedOver(block, rank) - touch.compared) : touch.needed;
      if (rank == me_)
        borrow(block.block, state, needed, plan.before);
      else
        lend(block.block, state, rank, needed, plan.before);
    }
    if (block.written.empty()) return;
    if (block.newLayout)
      moveHomes(block.block, state, block.rehomed, block.newLayout, overwritten(block), plan.before);

    const Region kept = state.layout->mine() | block.everywhere;
    planMerges(block, touches, kept);
    for (auto &[peer, region] : destinations(block, touches[me_].sure))
      plan.after.send(peer, block.block.start, std::move(region));
    for (const auto &[rank, touch] : touches)
      if (rank != me_) plan.after.receive(rank, block.block.start, touch.sure & kept);
    state.stale |= block.written - block.everywhere;
    state.dropCopies(block.written);
  }

  PlanBuilder &builder_;
  const Schedule &schedule_;
  int me_;
  /// Where another rank's access could concern this one.
  Hulls interest_;
  std::vector<const Access *> relevant_;
  /// By block, then by rank.
  std::map<int, std::map<int, Touch>> touches_;
};

} // namespace

void planTraffic(PlanBuilder &builder) { Traffic(builder).plan(); }

} // namespace hpdl
