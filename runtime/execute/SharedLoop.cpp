#include "execute/SharedLoop.h"

#include "execute/Program.h"
#include "io/Ordering.h"

namespace hpdl {
namespace {

/// The names of all the arrays whose changes travel in one buffer.
observe::Name nameOfMerged(Arrays &arrays, std::span<const Merge> merges) {
  std::map<std::string_view, Int> sizes;
  for (const Merge &merge : merges)
    if (const observe::Name name = arrays.nameAt(merge.start); name.text != nullptr)
      sizes[*name.text] = name.size;
  std::string list;
  Int total = 0;
  for (const auto &[text, size] : sizes) {
    list.append(list.empty() ? "" : ", ").append(text);
    total += size;
  }
  return list.empty() ? observe::Name() : observe::Name{observe::intern(list), total, true};
}

} // namespace

SharedLoop::SharedLoop(Launch &launch)
    : comm_(launch.program.comm), arrays_(launch.program.arrays), statement_(*launch.statement),
      cached_(launch.plan()) {
  const Plan &plan = cached_.plan;
  HPDL_ASSERT(plan.schedule != nullptr);
  statement_.start(cached_);
  if (!plan.dynamic && !plan.merges.empty()) {
    const observe::Span span(observe::Activity::Transfer);
    merger_.emplace(plan.merges, comm_.rank());
  }
  if (!plan.containers.empty()) containers_.emplace(plan.containers);
  if (cached_.reducer) cached_.reducer->start();
  if (const Footprint &footprint = statement_.footprint(); footprint.effects)
    io::beginEffects(statement_.place(),
                     footprint.kind == Footprint::Kind::Single ? io::Runners::Root : io::Runners::Iterations);
}

const Chunk *SharedLoop::next() {
  std::optional<Reducer> &reducer = cached_.reducer;
  if (reducer && iterations_ > 0) reducer->afterChunk(chunk_[0].begin);
  if (!advance(chunk_)) return nullptr;
  const Int size = chunk_[0].size() * chunk_[1].size() * chunk_[2].size();
  HPDL_ASSERT(size > 0 && chunk_[0].end <= cached_.invocation.counts[0]);
  iterations_ += size;
  if (reducer) reducer->beforeChunk(chunk_[0].begin);
  if (statement_.footprint().effects) io::beginChunk(chunk_[0].begin, chunk_[0].size());
  return &chunk_;
}

void SharedLoop::finish() {
  if (statement_.footprint().effects) io::endEffects();
  deliver();
  cached_.releaseSparePages();
}

Int SharedLoop::deliverMerges() {
  const observe::Span span(observe::Activity::Transfer);
  const observe::Name name = observe::active() ? nameOfMerged(arrays_, cached_.plan.merges) : observe::Name();
  const Int bytes = Exchange(comm_, merger_->pack(), [&](Address) { return name; }).run();
  if (const Access *lost = merger_->apply())
    fail(statement_.place(), "iterations on different ranks change the same element in '" + lost->text +
                                 "'; if that is a reduction, write it with an operator such as '+=', or name "
                                 "it in a 'reduction' clause");
  return bytes;
}

void SharedLoop::deliver() {
  beforeDelivery();
  Int bytes = merger_ ? deliverMerges() : 0;
  bytes += cached_.after.run();
  if (std::optional<Reducer> &reducer = cached_.reducer) {
    const std::span<const std::byte> mine = reducer->contribution();
    std::vector<std::byte> all(mine.size() * comm_.size());
    comm_.allgather(mine, all);
    reducer->finish(all);
    bytes += static_cast<Int>(all.size() - mine.size());
  }
  if (containers_)
    bytes += containers_->deliver(comm_, statement_.place(), cached_.plan.schedule->lastRank());
  observe::tell(&observe::Observer::ran, statement_.site(), iterations_);
  observe::tell(&observe::Observer::received, statement_.site(), bytes);
}

std::string SharedLoop::describeIterations() const {
  const auto mine = cached_.plan.schedule->hullOf(comm_.rank(), comm_.rank());
  if (!mine) return "no iterations";
  return "iterations " + std::to_string((*mine)[0].low()) + " to " + std::to_string((*mine)[0].high() + 1);
}

} // namespace hpdl
