#include "loop/Construct.h"

#include "loop/Names.h"
#include "serial/Ordering.h"
#include "transport/World.h"

namespace hpdl {

Construct::Construct(Code &code, Prepared &prepared, Arrays &arrays)
    : code_(code), prepared_(prepared), rank_(world::rank()) {
  world::step(place(), prepared.plan.digest);
  code.start(prepared, arrays);
  if (!prepared.plan.merges.empty()) merger_.emplace(prepared.plan.merges, rank_);
  if (prepared.reducer) prepared.reducer->start();
  if (code.footprint().effects)
    serial::beginEffects(place(), code.footprint().kind == Footprint::Kind::Single);
}

const Chunk *Construct::next() {
  std::optional<Reducer> &reducer = prepared_.reducer;
  if (reducer && iterations_ > 0) reducer->afterChunk(chunk_[0].begin);
  if (!prepared_.plan.schedule->advance(rank_, chunk_)) return nullptr;
  iterations_ += chunk_[0].size() * chunk_[1].size() * chunk_[2].size();
  if (reducer) reducer->beforeChunk(chunk_[0].begin);
  if (code_.footprint().effects) serial::beginChunk(chunk_[0].begin, chunk_[0].size());
  return &chunk_;
}

void Construct::finish() {
  if (code_.footprint().effects) serial::endEffects();
  deliver();
}

void Construct::deliver() {
  Int bytes = 0;
  if (merger_) {
    const observe::Name name = observe::active() ? nameOfMerged(prepared_.plan.merges) : observe::Name();
    bytes += Exchange(merger_->pack(), name).run();
    merger_->apply();
  }
  bytes += prepared_.after->run();
  if (std::optional<Reducer> &reducer = prepared_.reducer) {
    const std::span<const std::byte> mine = reducer->contribution();
    std::vector<std::byte> all(mine.size() * world::size());
    world::allgather(mine, all);
    reducer->finish(all);
    bytes += static_cast<Int>(all.size() - mine.size());
  }
  observe::tell(&observe::Observer::ran, code_.site(), iterations_);
  observe::tell(&observe::Observer::received, code_.site(), bytes);
}

} // namespace hpdl
