#include "loop/Construct.h"

#include "io/Ordering.h"
#include "loop/Names.h"
#include "loop/World.h"

namespace hpdl {

Construct::Construct(Code &code, Prepared &prepared, Arrays &arrays)
    : code_(code), prepared_(prepared), rank_(world().rank()) {
  world().step(place(), prepared.plan.digest);
  code.start(prepared, arrays);
  if (const std::optional<Demand> &demand = prepared.plan.demand) {
    snapshot_.emplace(demand->compared);
    tickets_.emplace(demand->iterations, demand->chunk);
  } else if (!prepared.plan.merges.empty()) {
    const observe::Span span(observe::Activity::Transfer);
    merger_.emplace(prepared.plan.merges, rank_);
  }
  if (!prepared.plan.containers.empty()) containers_.emplace(prepared.plan.containers);
  if (prepared.reducer) prepared.reducer->start();
  if (code.footprint().effects)
    io::beginEffects(place(), code.footprint().kind == Footprint::Kind::Single ? io::Runners::Root
                                                                               : io::Runners::Iterations);
}

bool Construct::advanceAroundInterior() {
  const Run interior = prepared_.plan.interior;
  if (chunk_[0].empty()) {
    prepared_.plan.schedule->advance(rank_, chunk_);
    edges_ = {Run{chunk_[0].begin, interior.begin}, Run{interior.end, chunk_[0].end}};
    chunk_[0] = interior;
    return true;
  }
  if (chunk_[0] == interior)
    observe::tell(&observe::Observer::received, code_.site(), prepared_.before->wait());
  auto *const edge = std::ranges::find(edges_, false, &Run::empty);
  if (edge == edges_.end()) return false;
  chunk_[0] = std::exchange(*edge, {});
  return true;
}

bool Construct::advance() {
  if (!prepared_.plan.interior.empty()) return advanceAroundInterior();
  if (!tickets_) return prepared_.plan.schedule->advance(rank_, chunk_);
  chunk_ = {tickets_->take(), Run{0, prepared_.key[1]}, Run{0, prepared_.key[2]}};
  return !chunk_[0].empty();
}

const Chunk *Construct::next() {
  std::optional<Reducer> &reducer = prepared_.reducer;
  if (reducer && iterations_ > 0) reducer->afterChunk(chunk_[0].begin);
  if (!advance()) return nullptr;
  iterations_ += chunk_[0].size() * chunk_[1].size() * chunk_[2].size();
  if (reducer) reducer->beforeChunk(chunk_[0].begin);
  if (code_.footprint().effects) io::beginChunk(chunk_[0].begin, chunk_[0].size());
  return &chunk_;
}

void Construct::finish() {
  if (code_.footprint().effects) io::endEffects();
  deliver();
  Code::releaseSparePages(prepared_);
}

void Construct::replan() {
  Plan &plan = prepared_.plan;
  Plan known = plan.demand->replan(tickets_->finish());
  if (!std::ranges::all_of(known.merges, [&](const Merge &merge) { return snapshot_->holds(merge); }))
    known.obstacle = "a write is exact for the whole loop, but not for a part of it";
  if (!known.obstacle.empty())
    fail(place(), "cannot deliver the results (" + known.obstacle + "); use another schedule");
  plan.merges = std::move(known.merges);
  plan.reductions.lastRank = known.reductions.lastRank;
  plan.schedule = std::move(known.schedule);
  prepared_.after.emplace(world(), known.after, nameAt);
  merger_.emplace(plan.merges, rank_, &*snapshot_);
}

void Construct::deliver() {
  if (tickets_) replan();
  Int bytes = 0;
  if (merger_) {
    const observe::Span span(observe::Activity::Transfer);
    const observe::Name name = observe::active() ? nameOfMerged(prepared_.plan.merges) : observe::Name();
    bytes += Exchange(world(), merger_->pack(), [&](Address) { return name; }).run();
    if (const Access *lost = merger_->apply())
      fail(place(), "iterations on different ranks change the same element in '" + lost->text +
                        "'; if that is a reduction, write it with an operator such as '+=', or name "
                        "it in a 'reduction' clause");
  }
  bytes += prepared_.after->run();
  if (std::optional<Reducer> &reducer = prepared_.reducer) {
    const std::span<const std::byte> mine = reducer->contribution();
    std::vector<std::byte> all(mine.size() * world().size());
    world().allgather(mine, all);
    reducer->finish(all);
    bytes += static_cast<Int>(all.size() - mine.size());
  }
  if (containers_) bytes += containers_->deliver(place(), prepared_.plan.schedule->lastRank());
  observe::tell(&observe::Observer::ran, code_.site(), iterations_);
  observe::tell(&observe::Observer::received, code_.site(), bytes);
}

} // namespace hpdl
