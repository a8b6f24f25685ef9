#include "plan/PlanBuilder.h"

#include "plan/Transforms.h"
#include "plan/Unvouched.h"

namespace hpdl {

bool PlanBuilder::dependsOnIndex(const Access &access) const {
  return std::ranges::any_of(std::array{access.pointer, access.offset, access.when},
                             [&](Expr expr) { return expr != noExpr && footprint.nodes[expr].loops != 0; });
}

void PlanBuilder::refuse(const Access &access, Reason why) {
  if (!plan.obstacle) plan.obstacle = {why, quote(access.text)};
}

void PlanBuilder::needSeparated(const Block &rows) {
  plan.obstacle = {Reason::UnplacedContainer};
  plan.toSeparate = rows.start;
}

void PlanBuilder::makeIdentical(BlockPlan &block, const Region &region) {
  plan.before.broadcast(0, ranks, block.block.start,
                        (region & block.state.indeterminate) - block.state.stale);
  gather(block.block, block.state, region, ranks, plan.before);
  block.state.indeterminate -= region;
}

namespace {

/// Once nothing is stale, nothing depends on an inferred layout, and this loop may choose its own.
void forgetInferredLayout(State &state, Ranks ranks) {
  if (!state.stale.empty() || std::ranges::none_of(state.layout->pieces(), &Piece::inferred)) return;
  std::vector<Piece> declared = state.layout->pieces();
  std::erase_if(declared, [](const Piece &piece) { return piece.inferred; });
  state.layout = std::make_shared<Layout>(std::move(declared), ranks.me);
}

bool mayBeSkipping(const Access &access) {
  return access.verb == Verb::Reduce &&
         (access.rule == Rule::All || access.rule == Rule::Any || access.type == Type::Bool);
}

void releaseBlocks(PlanBuilder &builder) {
  for (BlockPlan &block : builder.blocks) {
    if (std::ranges::none_of(block.uses, [](const Use *use) { return use->access->verb == Verb::Release; }))
      continue;
    if (block.block.slot != 0) return builder.needSeparated(block.block);
    relayout(block.block, block.state, Region(Run{0, block.block.size}), {}, builder.ranks,
             builder.plan.before);
    block.uses.clear();
  }
}

/// What every iteration reads becomes current everywhere, and is not lent to each rank apart.
void gatherCommonReads(PlanBuilder &builder) {
  Plan &plan = builder.plan;
  const auto isIdle = [&](int rank) { return plan.schedule->orderOf(rank) == noHigh; };
  if (builder.ranks.size < fewestForwarding || isIdle(0) || isIdle(builder.ranks.size - 1)) return;
  for (BlockPlan &block : builder.blocks) {
    if (block.state.stale.empty()) continue;
    const auto reads = block.usesWhere([&](const Use &use) {
      return use.access->verb == Verb::Read && !builder.dependsOnIndex(*use.access);
    });
    const Region common = regionOf(reads, block.state.stale.hull()) & block.state.stale;
    if (common.empty()) continue;
    plan.digest = mixHash(plan.digest, common.hash());
    gather(block.block, block.state, common, builder.ranks, plan.before);
    plan.before.mayBeAllgather = true;
  }
}

/// The steps that depend on who runs what.
void planAround(PlanBuilder &builder) {
  for (auto *step :
       {planReductions, planTemporaries, inferLayouts, followWriters, classifyWrites, planTraffic})
    if (!builder.plan.obstacle) step(builder);
}

Region mayNeedTwins(const PlanBuilder &builder) {
  std::vector<Region> regions;
  for (const BlockPlan &block : builder.blocks) {
    const auto changing = block.usesWhere(
        [](const Use &use) { return PlanBuilder::merges(use) || use.access->verb == Verb::Scratch; });
    if (std::ranges::all_of(changing, &Use::surelyWrites)) continue;
    regions.push_back(regionOf(changing).shifted(block.block.start));
  }
  return Region::unionOf(regions);
}

void planDynamic(PlanBuilder &builder, Int chunk, const std::shared_ptr<ResolvedAccesses> &resolved) {

  auto replan = [resolved, &store = builder.store, counts = builder.counts, ranks = builder.ranks,
                 blocks = builder.blocks, distributions = builder.distributions](std::vector<Region> ran) {
    PlanBuilder again{resolved->evaluator.footprint(),
                      resolved->evaluator,
                      *resolved->uses,
                      store,
                      counts,
                      ranks,
                      blocks,
                      distributions,
                      {}};
    again.schedule = Footprint::Clause::Dynamic;
    again.plan.schedule = std::make_unique<ListedSchedule>(counts, std::move(ran));
    planAround(again);
    return std::move(again.plan);
  };
  builder.plan.dynamic = DynamicPlan{builder.counts[0], chunk, mayNeedTwins(builder), std::move(replan)};
  builder.plan.schedule = std::make_unique<ListedSchedule>(
      builder.counts, std::vector(builder.ranks.size, Region(Run{0, builder.counts[0]})));
}

void share(PlanBuilder &builder, const std::shared_ptr<ResolvedAccesses> &resolved) {
  releaseBlocks(builder);
  planContainers(builder);
  if (resolved->crowded != nullptr) builder.refuse(*resolved->crowded, Reason::CrowdedUpdate);
  findCollisions(builder);
  findScatters(builder);
  const Unvouched unvouched(builder.evaluator, builder.uses, builder.counts);
  builder.keepsOrder = unvouched.suspect() != nullptr;
  builder.distributions = chooseDistributions(builder);
  if (const auto chunk = dynamicChunk(builder))
    planDynamic(builder, *chunk, resolved);
  else
    builder.plan.schedule = std::make_unique<StaticSchedule>(builder.distributions);
  if (builder.footprint.ordered) (builder.isRelay() ? planRelay : planOrdered)(builder);
  if (builder.keepsOrder) unvouched.checkRanks(builder);
  if (!builder.plan.dynamic && !builder.footprint.ordered) gatherCommonReads(builder);
  planAround(builder);
  if (!builder.plan.obstacle) planUndo(builder);
  if (builder.plan.scan && builder.plan.doubt) builder.plan.obstacle = {Reason::ScanInDoubt};
  if (!builder.plan.obstacle && !builder.plan.dynamic) planOverlap(builder);
}

Plan planIterations(const Footprint &written, std::span<const Int> arguments, const Counts &counts,
                    Ranks ranks, Store &store, Experience experience, bool leavesLast) {
  const auto resolved =
      std::make_shared<ResolvedAccesses>(written, arguments, counts, ranks, store, experience.mayGuess);
  Evaluator &evaluator = resolved->evaluator;
  const Footprint &footprint = evaluator.footprint();
  const Uses &uses = *resolved->uses;
  PlanBuilder builder{footprint, evaluator, uses, store, counts, ranks, {}, {}, {}};
  builder.plan.flat = resolved->flat;
  builder.drifts = experience.drifts;
  // What is restored is compared after each chunk.
  const bool wantsFewChunks = std::ranges::any_of(uses.all(), [](const Use &use) {
    return isRestored(*use.access) && use.pattern.hull().size() > smallestSpread;
  });
  builder.schedule =
      experience.fixesSchedule || wantsFewChunks ? Footprint::Clause::None : footprint.schedule;
  if (uses.writesAnywhere()) builder.plan.obstacle = {Reason::WritesUnknownMemory};
  for (const auto &[depth, limit] : footprint.limits)
    if (counts[depth] > limit) builder.plan.obstacle = {Reason::TooManyIterations};
  for (const Access &access : footprint.accesses)
    for (const Expr expr : {access.step, access.times})
      if (expr != noExpr) evaluator.integers(expr);
  // `ok = ok && a[i] > 0` stops reading at the first failure, and may count on that.
  if (uses.overruns() && std::ranges::any_of(footprint.accesses, mayBeSkipping))
    builder.plan.obstacle = {Reason::UnboundedAccess};
  if (uses.altersOwnLoads()) builder.plan.obstacle = {Reason::AltersOwnLoads};
  const bool plain = footprint.kind == Footprint::Kind::Plain;
  if (plain && !uses.unplaced().empty() && store.anySpreadIn(uses.unplaced()))
    builder.plan.obstacle = {Reason::UnboundedAccess};
  if (builder.plan.obstacle) return std::move(builder.plan);
  if (footprint.anything || !uses.unplaced().empty())
    store.fetchAllIn(footprint.anything ? Region(allAddresses) : uses.unplaced());
  if (footprint.chunk != noExpr) evaluator.integers(footprint.chunk);
  for (Expr index : footprint.indices) evaluator.integers(index);
  builder.plan.streams = streamsOf(evaluator);
  evaluator.stopFetching();

  const auto isTracked = [](const Block &block) {
    return block.storage != Storage::Object && block.storage != Storage::Unknown;
  };
  builder.blocks.reserve(uses.blocks().size());
  for (const Block &block : uses.blocks()) {
    BlockPlan &added = builder.blocks.emplace_back();
    added.block = block;
    added.state = isTracked(block) ? store.state(block) : State::initial(block);
    if (!plain) forgetInferredLayout(added.state, ranks);
  }
  for (const Use &use : uses.all()) {
    BlockPlan &block = builder.blocks[use.block];
    block.uses.push_back(&use);
    if (use.pattern.unbounded() && maySpread(block.block) &&
        (PlanBuilder::merges(use) || !block.state.stale.empty()))
      builder.plan.unbounded = use.access;
    if (use.access->verb != Verb::Read) block.state.scanned = false;
  }

  for (Int count : counts) builder.plan.digest = mixHash(builder.plan.digest, count);
  if (plain && !(builder.isRelay() ? isWorthRelaying : mayRunOnOwners)(builder)) {
    if (sharesTransform(evaluator, uses, store))
      builder.plan.obstacle = {Reason::UnboundedAccess};
    else
      planFetches(footprint, uses, ranks, store, builder.plan);
    return std::move(builder.plan);
  }
  if (footprint.unasserted && !isIndependent(builder)) builder.plan.obstacle = {Reason::NotProved};
  builder.plan.onlyTransformed = onlyTransformed(footprint, uses);
  share(builder, resolved);
  if (!evaluator.guesses.empty() && (builder.plan.obstacle || !builder.plan.doubt.guess))
    return planIterations(written, arguments, counts, ranks, store,
                          {.drifts = experience.drifts, .fixesSchedule = experience.fixesSchedule},
                          leavesLast);
  // The last iteration sets all of a temporary, so its values stand if it runs after the merge.
  if (!builder.plan.obstacle && !leavesLast &&
      std::ranges::any_of(builder.blocks, &BlockPlan::mayHideTemporary)) {
    if (counts[0] > 1)
      return planIterations(written, arguments, {counts[0] - 1, counts[1], counts[2]}, ranks, store,
                            experience, true);
    builder.plan.obstacle = {Reason::FewChanges};
  }
  builder.plan.leavesLast = leavesLast;
  for (BlockPlan &block : builder.blocks)
    if (isTracked(block.block) && !(block.state == store.state(block.block)))
      builder.plan.changes.emplace_back(block.block, std::move(block.state));
  return std::move(builder.plan);
}

} // namespace

Plan planConstruct(const Footprint &footprint, std::span<const Int> arguments, const Counts &counts,
                   Ranks ranks, Store &store, Experience experience) {
  return planIterations(footprint, arguments, counts, ranks, store, experience, false);
}

} // namespace hpdl
