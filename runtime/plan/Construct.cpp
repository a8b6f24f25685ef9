#include "plan/Draft.h"
#include "plan/OnDemand.h"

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

/// The steps that depend on who runs what.
void planAround(Draft &draft) {
  for (auto *step : {planReductions, planTemporaries, inferLayouts, classifyWrites, planTraffic})
    if (draft.plan.obstacle.empty()) step(draft);
}

Region mayNeedTwins(const Draft &draft) {
  std::vector<Run> runs;
  for (const BlockDraft &block : draft.blocks) {
    const auto changing = block.usesWhere(
        [](const Use &use) { return Draft::merges(use) || use.access->verb == Verb::Scratch; });
    if (std::ranges::all_of(changing, &Use::surelyWrites)) continue;
    const Region region = regionOf(changing);
    for (Run run : region.runs())
      runs.push_back({block.block.start + run.begin, block.block.start + run.end});
  }
  return Region(std::move(runs));
}

/// What a footprint touches. A plan on demand keeps it for after the loop.
struct Survey {
  Survey(const Footprint &footprint, std::span<const Int> arguments, const Counts &counts, Store &store)
      : evaluator(footprint, arguments, store), uses(evaluator, allIterations(counts)) {}
  Evaluator evaluator;
  Uses uses;
};

void planOnDemand(Draft &draft, Int chunk, const std::shared_ptr<Survey> &survey) {
  survey->uses.keepSureWritesExact();
  auto replan = [survey, &store = draft.store, counts = draft.counts, ranks = draft.ranks,
                 blocks = draft.blocks, deals = draft.deals](std::vector<Region> ran) {
    Draft again{survey->evaluator.footprint(),
                survey->evaluator,
                survey->uses,
                store,
                counts,
                ranks,
                blocks,
                deals,
                {}};
    again.plan.schedule = std::make_unique<ListedSchedule>(counts, std::move(ran));
    planAround(again);
    return std::move(again.plan);
  };
  draft.plan.demand = Demand{draft.counts[0], chunk, mayNeedTwins(draft), std::move(replan)};
  draft.plan.schedule = std::make_unique<ListedSchedule>(
      draft.counts, std::vector(draft.ranks.size, Region(Run{0, draft.counts[0]})));
}

void share(Draft &draft, const std::shared_ptr<Survey> &survey) {
  releaseBlocks(draft);
  planContainers(draft);
  draft.deals = chooseDeals(draft);
  if (const auto chunk = chunkOnDemand(draft))
    planOnDemand(draft, *chunk, survey);
  else
    draft.plan.schedule = std::make_unique<DealtSchedule>(draft.deals);
  planAround(draft);
  if (draft.plan.obstacle.empty() && !draft.plan.demand) planOverlap(draft);
}

} // namespace

Plan planConstruct(const Footprint &footprint, std::span<const Int> arguments, const Counts &counts,
                   Ranks ranks, Store &store) {
  const auto survey = std::make_shared<Survey>(footprint, arguments, counts, store);
  Evaluator &evaluator = survey->evaluator;
  const Uses &uses = survey->uses;
  Draft draft{footprint, evaluator, uses, store, counts, ranks, {}, {}, {}};
  if (uses.writesAnywhere()) draft.plan.obstacle = "it may write memory whose extent is not known";
  if (uses.steersItself()) draft.plan.obstacle = "it may change the pointers or bounds of its own accesses";
  const bool plain = footprint.kind == Footprint::Kind::Plain;
  if (plain && uses.readsAnything()) draft.plan.obstacle = "its accesses cannot be bounded";
  if (!draft.plan.obstacle.empty()) return std::move(draft.plan);
  if (footprint.anything || uses.readsAnything()) store.fetchEverything();
  if (footprint.chunk != noExpr) evaluator.integers(footprint.chunk);
  for (Expr index : footprint.indices) evaluator.integers(index);
  if (mayScanIndices(footprint)) boundIndirectReads(draft);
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
  for (const Use &use : uses.all()) {
    draft.blocks[use.block].uses.push_back(&use);
    if (use.access->verb != Verb::Read) draft.blocks[use.block].state.scanned = false;
  }

  for (Int count : counts) draft.plan.digest = mixHash(draft.plan.digest, count);
  if (!plain || mayRunOnOwners(draft))
    share(draft, survey);
  else
    for (BlockDraft &block : draft.blocks)
      gatherUses(block.block, block.state, block.uses, ranks, draft.plan);

  for (BlockDraft &block : draft.blocks)
    if (isTracked(block.block) && !(block.state == store.state(block.block)))
      draft.plan.changes.emplace_back(block.block, std::move(block.state));
  return std::move(draft.plan);
}

} // namespace hpdl
