// A write that nothing bounds is guessed to stay in its iteration's own row. The rest of its array is fenced
// off while the loop runs, so that a wrong guess shows.
#include "plan/PlanBuilder.h"

namespace hpdl {
namespace {

/// It has to be undone if it strays, and only then does it matter which iterations have run.
bool mayGuess(const Footprint &footprint, const Counts &counts) {
  using Clause = Footprint::Clause;
  return footprint.kind == Footprint::Kind::Independent && !footprint.ordered && !footprint.throws &&
         !footprint.anything && !footprint.proxy && counts[1] * counts[2] == 1 &&
         (footprint.schedule == Clause::None || footprint.schedule == Clause::Static) &&
         std::ranges::none_of(footprint.accesses, [](const Access &access) {
           return resizes(access) || access.verb == Verb::Release;
         });
}

/// What a stray write has replaced is lost. That does no harm in an array that the loop never reads, since
/// the serial run makes the same write.
bool isOnlyWritten(const Footprint &footprint, const Use &use) {
  const Access &access = *use.access;
  return access.verb == Verb::Write && !access.readModifyWrite && !access.inPlace && !access.amidPointers &&
         footprint.nodes[access.pointer].loops == 0;
}

/// The bytes of the block in which an element of the access, if it touches no others, is one of the
/// pattern's.
Run coveredBy(const Use &use) {
  const Int slack = std::max<Int>(use.pattern.lattice() - 1, 0);
  return {use.pattern.hull().begin - slack, use.pattern.hull().end + slack};
}

} // namespace

bool guessBounds(Evaluator &evaluator, const Uses &uses, const Counts &counts) {
  const Footprint &footprint = evaluator.footprint();
  if (!mayGuess(footprint, counts) || !uses.unplaced().empty()) return false;
  std::map<int, std::vector<const Use *>> byBlock;
  for (const Use &use : uses.all()) byBlock[use.block].push_back(&use);
  for (const auto &[k, some] : byBlock) {
    if (std::ranges::none_of(some, [](const Use *use) { return use->pattern.unbounded(); })) continue;
    const Block &block = uses.blocks()[k];
    const Int page = evaluator.memory().fencePageSize(block);
    if (page == 0 || evaluator.loaded().overlaps(block.addresses())) continue;
    std::map<const Access *, Evaluator::Guess> guesses;
    const bool suits = std::ranges::all_of(some, [&](const Use *use) {
      if (!isOnlyWritten(footprint, *use)) return false;
      if (!use->pattern.unbounded()) return true;
      const auto guess = evaluator.guessFor(*use->access, counts[0], block.size, page);
      if (guess) guesses.emplace(use->access, *guess);
      return guess.has_value();
    });
    if (suits) evaluator.guesses.merge(guesses);
  }
  return !evaluator.guesses.empty();
}

Region beyondGuessedRows(const PlanBuilder &builder, const BlockPlan &block) {
  Region guessed, rows;
  for (const Use *use : block.uses)
    if (const auto at = builder.evaluator.guesses.find(use->access); at != builder.evaluator.guesses.end()) {
      guessed |= Region(use->pattern.hull());
      rows |= Region(at->second.rows).shifted(use->origin);
    }
  return guessed - rows;
}

Region fenceOf(const PlanBuilder &builder) {
  const auto &guesses = builder.evaluator.guesses;
  const std::vector<Use> mine =
      builder.uses.of(builder.plan.schedule->iterationsOf(builder.ranks.me),
                      [&](const Access &access) { return guesses.contains(&access); });
  // A page is open only if the plan delivers all that any of the guessed writes could do there.
  std::map<std::pair<const Access *, int>, Region> open;
  for (const Use &use : builder.uses.all())
    if (guesses.contains(use.access)) open[{use.access, use.block}] = {};
  for (const Use &use : mine) {
    const BlockPlan &block = builder.blocks[use.block];
    if ((use.pattern.hull() & block.delivered) != use.pattern.hull()) continue;
    for (const Use *all : block.uses)
      if (all->access == use.access)
        open[{use.access, use.block}] |= Region(coveredBy(use) & coveredBy(*all));
  }
  std::vector<Run> pages;
  for (const auto &[key, bytes] : open) {
    const Block &block = builder.blocks[key.second].block;
    const Int page = guesses.at(key.first).page;
    for (const Run run : (Region(Run{0, block.size}) - bytes).shifted(block.start).runs())
      pages.push_back({floorDiv(run.begin, page) * page, ceilDiv(run.end, page) * page});
  }
  return Region(std::move(pages));
}

} // namespace hpdl
