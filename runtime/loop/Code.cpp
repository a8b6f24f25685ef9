#include "loop/Code.h"

#include "loop/Names.h"
#include "loop/Residency.h"
#include "loop/World.h"

namespace hpdl {
namespace {

/// Enough for the levels and swaps of a multigrid cycle, unless the plans are large.
constexpr std::size_t fewestPlans = 6, mostPlans = 64, mostWeight = std::size_t{1} << 18;

Region deliveredBy(const Plan &plan) {
  std::vector<Run> runs;
  const auto add = [&](Address start, const Region &region) {
    runs.push_back({start + region.hull().begin, start + region.hull().end});
  };
  for (const auto *side : {&plan.after.sends, &plan.after.receives})
    for (const auto &[peer, parts] : *side)
      for (const Part &part : parts) add(part.start, part.region);
  for (const Merge &merge : plan.merges) {
    add(merge.start, merge.undo);
    for (const auto &[peer, region] : merge.out) add(merge.start, region);
  }
  for (const Reduction &item : plan.reductions.items) add(item.start, item.elements);
  return Region(std::move(runs));
}

} // namespace

Code::Code(const char *text) : footprint_(parseFootprint(text)), scansIndices_(mayScanIndices(footprint_)) {
  const Place place{footprint_.file.c_str(), footprint_.line};
  if (!footprint_.error.empty())
    fail(place, "the runtime does not match the compiler that built this program: " + footprint_.error);
  site_ = &observe::siteAt(place, nameOf(footprint_.kind));
}

void Code::plan(Prepared &prepared, Arrays &arrays) const {
  const observe::Span span(observe::Activity::Planning);
  const std::span<const Int> key = prepared.key, arguments = key.subspan(maxCollapse);
  Plan &plan = prepared.plan;
  Premises &premises = prepared.premises;
  if (footprint_.kind == Footprint::Kind::Plain && footprint_.indices.empty())
    plan = planPlain(footprint_, arguments, allRanks(), premises);
  else if (footprint_.kind == Footprint::Kind::Decompose)
    plan = planDecompose(footprint_, arguments, allRanks(), premises);
  else
    plan = planConstruct(footprint_, arguments, {key[0], key[1], key[2]}, allRanks(), premises);
  premises.seal();
  if (observe::active()) premises.findNames(footprint_);
  prepared.weight = premises.weight() + plan.before.weight() + plan.after.weight();
  if (!plan.obstacle.empty()) return;

  for (auto &[block, state] : plan.changes) {
    const std::size_t slot = premises.slotOf(block);
    choosePageSize(premises.arrayIn(slot), state);
    if (Region pages = takeSparePages(premises.arrayIn(slot), state); !pages.empty())
      prepared.spare.emplace_back(slot, std::move(pages));
    prepared.weight += state.weight();
    prepared.changes.emplace_back(slot, arrays.intern(std::move(state)));
  }
  choosePageSize(arrays, plan.before);
  prepared.before.emplace(world(), plan.before, nameAt);
  prepared.after.emplace(world(), plan.after, nameAt);
  prepared.delivers = deliveredBy(plan);
  if (!plan.reductions.items.empty()) prepared.reducer.emplace(plan.reductions, world().rank());
  plan.changes = {};
  plan.before = plan.after = {};
}

Prepared &Code::prepare(std::span<const Int> key, Arrays &arrays) {
  if (scansIndices_) indexTables().refresh(site_->place);
  // A plan on demand serves one run, whose end changes it.
  if (!cache_.empty() && cache_.front().plan.demand) {
    weight_ -= cache_.front().weight;
    cache_.pop_front();
  }
  for (auto at = cache_.begin(); at != cache_.end(); ++at)
    if (std::ranges::equal(at->key, key) && at->premises.hold()) {
      cache_.splice(cache_.begin(), cache_, at);
      return *at;
    }
  while (cache_.size() >= mostPlans || (cache_.size() >= fewestPlans && weight_ > mostWeight)) {
    weight_ -= cache_.back().weight;
    cache_.pop_back();
  }
  Prepared &prepared = cache_.emplace_front(key, arrays, *site_);
  plan(prepared, arrays);
  weight_ += prepared.weight;
  return prepared;
}

void Code::start(Prepared &prepared, Arrays &arrays) const {
  if (observe::active()) prepared.premises.giveNames();
  if (!prepared.plan.interior.empty())
    prepared.before->post();
  else if (const Int bytes = prepared.before->run(); bytes > 0)
    observe::tell(&observe::Observer::received, *site_, bytes);
  for (const auto &[slot, state] : prepared.changes) arrays.setState(prepared.premises.arrayIn(slot), state);
  if (!prepared.plan.schedule) releaseSparePages(prepared);
}

void Code::releaseSparePages(Prepared &prepared) {
  for (const auto &[slot, pages] : prepared.spare) releasePages(prepared.premises.arrayIn(slot), pages);
  prepared.spare.clear();
}

} // namespace hpdl
