#include "plan/Draft.h"

namespace hpdl {

bool Draft::dependsOnIndex(const Access &access) const {
  return std::ranges::any_of(std::array{access.pointer, access.offset, access.when},
                             [&](Expr expr) { return expr != noExpr && footprint.nodes[expr].loops != 0; });
}

void Draft::refuse(const Access &access, const std::string &why) {
  if (plan.obstacle.empty()) plan.obstacle = "'" + access.text + "' " + why;
}

void Draft::settle(BlockDraft &block, const Region &region) {
  plan.before.broadcast(0, ranks, block.block.start, (region & block.state.unsettled) - block.state.stale);
  gather(block.block, block.state, region, ranks, plan.before);
  block.state.unsettled -= region;
}

namespace {

/// Once nothing is stale, nothing depends on an inferred layout, and this loop may choose its own.
void forgetInferredLayout(State &state, Ranks ranks) {
  if (!state.stale.empty() || std::ranges::none_of(state.layout->pieces(), &Piece::inferred)) return;
  std::vector<Piece> declared = state.layout->pieces();
  std::erase_if(declared, [](const Piece &piece) { return piece.inferred; });
  state.layout = std::make_shared<Layout>(std::move(declared), ranks.me);
}

void releaseBlocks(Draft &draft) {
  for (BlockDraft &block : draft.blocks) {
    if (std::ranges::none_of(block.uses, [](const Use *use) { return use->access->verb == Verb::Release; }))
      continue;
    relayout(block.block, block.state, Region(Run{0, block.block.size}), {}, draft.ranks, draft.plan.before);
    block.uses.clear();
  }
}

void share(Draft &draft) {
  releaseBlocks(draft);
  draft.deals = chooseDeals(draft);
  draft.plan.schedule = std::make_unique<DealtSchedule>(draft.deals);
  for (auto *step : {planReductions, planTemporaries, inferLayouts, classifyWrites, planTraffic})
    if (draft.plan.obstacle.empty()) step(draft);
}

} // namespace

Plan planConstruct(const Footprint &footprint, std::span<const Int> arguments, const Counts &counts,
                   Ranks ranks, Store &store) {
  Evaluator evaluator(footprint, arguments, store);
  const Uses uses(evaluator, allIterations(counts));
  Draft draft{footprint, evaluator, uses, store, counts, ranks, {}, {}, {}};
  if (uses.writesAnywhere()) draft.plan.obstacle = "it may write memory whose extent is not known";
  if (uses.steersItself()) draft.plan.obstacle = "it may change the pointers or bounds of its own accesses";
  const bool plain = footprint.kind == Footprint::Kind::Plain;
  if (plain && uses.readsAnything()) draft.plan.obstacle = "its accesses cannot be bounded";
  if (!draft.plan.obstacle.empty()) return std::move(draft.plan);
  if (footprint.anything || uses.readsAnything()) store.fetchEverything();
  if (footprint.chunk != noExpr) evaluator.integers(footprint.chunk);
  for (Expr index : footprint.indices) evaluator.integers(index);
  evaluator.stopFetching();

  const auto isTracked = [](const Block &block) {
    return block.storage != Storage::Object && block.storage != Storage::Unknown;
  };
  draft.blocks.reserve(uses.blocks().size());
  for (const Block &block : uses.blocks()) {
    BlockDraft &added = draft.blocks.emplace_back();
    added.block = block;
    added.state = isTracked(block) ? store.state(block) : State::initial(block);
    if (!plain) forgetInferredLayout(added.state, ranks);
  }
  for (const Use &use : uses.all()) draft.blocks[use.block].uses.push_back(&use);

  for (Int count : counts) draft.plan.digest = mixHash(draft.plan.digest, count);
  if (!plain || mayRunOnOwners(draft))
    share(draft);
  else
    for (BlockDraft &block : draft.blocks)
      gatherUses(block.block, block.state, block.uses, ranks, draft.plan);

  for (BlockDraft &block : draft.blocks)
    if (isTracked(block.block) && !(block.state == store.state(block.block)))
      draft.plan.changes.emplace_back(block.block, std::move(block.state));
  return std::move(draft.plan);
}

} // namespace hpdl
