#include "coherence/Statement.h"

#include "coherence/JoinedRows.h"
#include "coherence/Residency.h"
#include "platform/Machine.h"

#include <cstdlib>

namespace hpdl {
namespace {

/// Enough for the levels of a multigrid cycle, or for the planes of a cube, unless the plans are large.
constexpr std::size_t fewestPlans = 6, mostPlans = 256, mostWeight = std::size_t{1} << 18;

std::uint64_t hashOf(const Invocation &invocation) {
  std::uint64_t hash = invocation.iterations();
  for (const Int argument : invocation.arguments) hash = mixHash(hash, argument);
  return hash;
}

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

observe::SiteKind siteKindOf(Footprint::Kind kind) {
  switch (kind) {
  case Footprint::Kind::Independent: return observe::SiteKind::Independent;
  case Footprint::Kind::Single: return observe::SiteKind::Single;
  case Footprint::Kind::Decompose: return observe::SiteKind::Decompose;
  case Footprint::Kind::Plain: break;
  }
  return observe::SiteKind::Plain;
}

} // namespace

bool printsPlans() {
  static const bool wanted = std::getenv("HPDL_PRINT_PLANS") != nullptr;
  return wanted;
}

void CachedPlan::releaseSparePages() {
  for (const auto &[slot, pages] : spare) releasePages(assumptions.arrayIn(slot), pages);
  spare.clear();
}

Statement::Statement(const char *text, Arrays &arrays, IndexTables &tables)
    : footprint_(parseFootprint(text)), arrays_(arrays), tables_(tables) {
  const Place place{footprint_.file.c_str(), footprint_.line};
  if (!footprint_.error.empty())
    fail(place, "the runtime does not match the compiler that built this program: " + footprint_.error);
  site_ = &observe::siteAt(place, siteKindOf(footprint_.kind));
}

void Statement::plan(CachedPlan &cached) const {
  const auto &[counts, arguments, replicated, experience] = cached.invocation;
  Plan &plan = cached.plan;
  Assumptions &assumptions = cached.assumptions;
  if (replicated || (footprint_.kind == Footprint::Kind::Plain && footprint_.indices.empty()))
    plan = planReplicated(footprint_, arguments, counts, arrays_.ranks(), assumptions);
  else if (footprint_.kind == Footprint::Kind::Decompose)
    plan = planDecompose(footprint_, arguments, arrays_.ranks(), assumptions);
  else
    plan = planConstruct(footprint_, arguments, counts, arrays_.ranks(), assumptions, experience);
  assumptions.seal();
  if (observe::active()) assumptions.findNames(footprint_);
  cached.weight = assumptions.weight() + plan.before.weight() + plan.after.weight();
  cached.bytes = assumptions.bytes();
  if (plan.obstacle) return;

  if (printsPlans()) cached.text = describe(plan);
  for (auto &[block, state] : plan.changes) {
    const std::size_t slot = assumptions.slotOf(block);
    choosePageSize(assumptions.arrayIn(slot), state);
    // Replicated code is about to touch the pages, and may need what is in them.
    const bool spares = plan.schedule || footprint_.kind == Footprint::Kind::Decompose;
    if (Region pages = spares ? takeSparePages(assumptions.arrayIn(slot), state) : Region(); !pages.empty())
      cached.spare.emplace_back(slot, std::move(pages));
    cached.weight += state.weight();
    cached.changes.emplace_back(slot, arrays_.intern(std::move(state)));
  }
  choosePageSize(arrays_, plan.before);
  cached.before = arrays_.exchange(plan.before);
  cached.after = arrays_.exchange(plan.after);
  cached.delivers = deliveredBy(plan);
  if (!plan.reductions.items.empty()) cached.reducer.emplace(plan.reductions, arrays_.comm().rank());
  plan.changes = {};
  plan.before = plan.after = {};
}

CachedPlan &Statement::addPlan(const Invocation &invocation) {
  const observe::Span span(observe::Activity::Planning);
  if (footprint_.kind == Footprint::Kind::Independent || isPlain()) {
    // Joining drops records, so the plan's own assumptions must not have any yet.
    Assumptions passing(arrays_, *site_);
    for (const RowTable &table : findRowTables(footprint_, invocation.arguments, invocation.counts, passing))
      joinRows(arrays_, table, *site_);
  }
  for (;; cache_.pop_front()) {
    CachedPlan &cached = cache_.emplace_front(invocation, Assumptions(arrays_, *site_, &tables_));
    plan(cached);
    if (cached.plan.toSeparate == 0) return cached;
    --arrays_.separationsLeft;
    separateRows(arrays_, *arrays_.recorded(cached.plan.toSeparate), *site_);
  }
}

Statement::Cache::iterator Statement::find(const Invocation &invocation) {
  const auto fits = [&](CachedPlan &one) { return one.invocation == invocation && one.assumptions.hold(); };
  if (cache_.empty() || fits(cache_.front())) return cache_.begin();
  for (auto [at, end] = byInvocation_.equal_range(hashOf(invocation)); at != end; ++at)
    if (at->second != cache_.begin() && fits(*at->second)) return at->second;
  return cache_.end();
}

void Statement::drop(Cache::iterator plan) {
  const auto [first, end] = byInvocation_.equal_range(hashOf(plan->invocation));
  byInvocation_.erase(std::find_if(first, end, [&](const auto &entry) { return entry.second == plan; }));
  weight_ -= plan->weight;
  cache_.erase(plan);
}

CachedPlan &Statement::planFor(const Invocation &invocation) {
  HPDL_ASSERT(!invocation.empty());

  if (!arrays_.mostlyFreed.empty()) separateFreedRows(arrays_, *site_);
  // A dynamic loop's plan serves one run, whose end changes it.
  if (!cache_.empty() && cache_.front().plan.dynamic) drop(cache_.begin());
  auto at = find(invocation);
  if (tables_.refresh(*site_, at == cache_.end() ? nullptr : &at->assumptions.scans())) at = find(invocation);
  if (at != cache_.end()) {
    cache_.splice(cache_.begin(), cache_, at);
    return *at;
  }
  while (cache_.size() >= mostPlans || (cache_.size() >= fewestPlans && weight_ > mostWeight))
    drop(std::prev(cache_.end()));
  const Int start = platform::monotonicTime();
  CachedPlan &cached = addPlan(invocation);
  planningTime_ += platform::monotonicTime() - start;
  byInvocation_.emplace(hashOf(invocation), cache_.begin());
  weight_ += cached.weight;
  return cached;
}

void Statement::start(CachedPlan &cached) const {
  HPDL_ASSERT(!cached.plan.obstacle);
  arrays_.comm().step(place(), cached.plan.digest);
  if (observe::active()) cached.assumptions.giveNames();
  if (!cached.plan.interior.empty())
    cached.before.post();
  else if (const Int bytes = cached.before.run(); bytes > 0)
    observe::tell(&observe::Observer::received, *site_, bytes);
  for (const auto &[slot, state] : cached.changes) arrays_.setState(cached.assumptions.arrayIn(slot), state);
  if (!cached.plan.schedule) cached.releaseSparePages();
}

} // namespace hpdl
