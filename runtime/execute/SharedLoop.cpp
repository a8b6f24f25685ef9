#include "execute/SharedLoop.h"

#include "execute/Program.h"
#include "io/Ordering.h"

#include <bit>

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

/// Code with effects calls libraries, so its footprint rests on models and clauses. Some of its runs put
/// those to the test, with all other data protected. To do that every time would cost more than a short loop
/// does.
bool isAudited(Statement &statement) {
  const auto run = static_cast<std::uint64_t>(++statement.history.sharedRuns);
  return statement.footprint().effects && std::has_single_bit(run) && std::countr_zero(run) % 4 == 0;
}

[[noreturn]] void cannotUndo(const Statement &statement, Reason why) {
  fail(statement.place(), "this construct must run serially, since " + Obstacle{why}.text() +
                              ", but what it has done cannot be undone; remove its directive");
}

} // namespace

SharedLoop::SharedLoop(Launch &launch)
    : comm_(launch.program.comm), arrays_(launch.program.arrays), statement_(*launch.statement),
      cached_(launch.plan()), effects_(launch.hasEffects()) {
  const Plan &plan = cached_.plan;
  HPDL_ASSERT(plan.schedule != nullptr);
  const Footprint &footprint = statement_.footprint();
  statement_.start(cached_);
  const bool audited = isAudited(statement_);
  if (audited || !launch.undoable) launch.program.closing.guardAllBut(cached_.assumptions);
  undo_.prepare(launch);
  if (!plan.restored.empty()) restored_.emplace(plan.restored);
  if (!plan.dynamic && !plan.merges.empty()) {
    const observe::Span span(observe::Activity::Transfer);
    merger_.emplace(plan.merges, comm_.rank());
  }
  if (!plan.containers.empty()) containers_.emplace(plan.containers);
  if (cached_.reducer) cached_.reducer->start();
  if (!plan.onlyTransformed.empty()) columns_.emplace(plan.onlyTransformed);
  if (!effects_) return;

  const bool single = footprint.kind == Footprint::Kind::Single, expected = !single && undo_.isExpected();
  using enum io::Undoing;
  io::beginEffects(statement_.place(), single ? io::Runners::Root : io::Runners::Iterations,
                   expected             ? (plan.doubt ? InDoubt : Expected)
                   : undo_.isPossible() ? Possible
                                        : Impossible);
  // An iteration that is left might be halfway through a change to a container.
  needsReturnPoint_ = !single && undo_.isPossible() && (expected || audited) && !containers_;
}

const Chunk *SharedLoop::next() {
  if (columns_) columns_->flush();
  std::optional<Reducer> &reducer = cached_.reducer;
  if (reducer && iterations_ > 0) reducer->afterChunk(firstOf(chunk_, cached_.invocation.counts));
  if (restored_ && iterations_ > 0 && restored_->firstChange()) failure_ = Reason::NotRestored;
  if (failure_ != Reason::None || (effects_ && io::awaitsRerun()) || !advance(chunk_)) return nullptr;
  const Int size = chunk_[0].size() * chunk_[1].size() * chunk_[2].size();
  HPDL_ASSERT(size > 0 && chunk_[0].end <= cached_.invocation.counts[0]);
  iterations_ += size;
  if (reducer && reducer->preparesChunks()) {
    const platform::HeldExceptions held(FE_OVERFLOW | FE_UNDERFLOW);
    reducer->beforeChunk(firstOf(chunk_, cached_.invocation.counts));
  }
  if (effects_) io::beginChunk(chunk_[0].begin, chunk_[0].size());
  return &chunk_;
}

void SharedLoop::forgetChunks() {
  iterations_ = 0;
  if (cached_.reducer) cached_.reducer->start();
}

void SharedLoop::giveUp(Reason why) {
  // Other constructs have no meeting at their end at which to tell the other ranks.
  if (!(effects_ ? undo_.isPossible() : undo_.restoresAll())) cannotUndo(statement_, why);
  failure_ = why;
  if (effects_) io::requestRerun();
}

Obstacle SharedLoop::finish() {
  const bool rerun = effects_ && io::endEffects();
  deliver();
  if (rerun || (!effects_ && undo_.restoresAll()) || (cached_.plan.doubt && !cached_.reducer))
    failure_ = comm_.largest(failure_.load());
  if (rerun && failure_ == Reason::None) failure_ = Reason::EffectsInOrder;
  if (failure_ == Reason::None) {
    observe::tell(&observe::Observer::ran, statement_.site(), iterations_);
    if (statement_.footprint().kind == Footprint::Kind::Single) shareFloatingPointEnvironment(comm_);
    cached_.releaseSparePages();
    return {};
  }
  if (!undo_.isPossible() || (effects_ && !io::prepareRerun())) cannotUndo(statement_, failure_);
  undo_.restore();
  if (containers_) containers_->restore();
  // Any other cause will show again in a run without guesses.
  return {cached_.plan.doubt.guess ? Reason::WrongGuess : failure_.load()};
}

void SharedLoop::interrupt() {
  // A rank whose iterations all come after the one that ended the program takes them back.
  const Schedule &schedule = *cached_.plan.schedule;
  int ender = io::journal().ending().rank;
  comm_.broadcast(std::as_writable_bytes(std::span(&ender, 1)), 0);
  Chunk chunk{};
  undo_.endFence();
  if (undo_.restoresAll() && !cached_.plan.dynamic &&
      schedule.orderOf(comm_.rank()) > schedule.orderOf(ender) && schedule.advance(ender, chunk) &&
      !schedule.advance(ender, chunk)) {
    undo_.restore();
    if (cached_.reducer) cached_.reducer->start();
  }
  deliver();
  observe::tell(&observe::Observer::ran, statement_.site(), iterations_);
}

Int SharedLoop::deliverMerges() {
  const observe::Span span(observe::Activity::Transfer);
  const observe::Name name = observe::active() ? nameOfMerged(arrays_, cached_.plan.merges) : observe::Name();
  const auto run = [&](const Transfers &transfers) {
    return Exchange(comm_, transfers, [&](Address) { return name; }).run();
  };
  Int bytes = run(merger_->announce());
  bytes += run(merger_->pack());
  if (merger_->apply()) failure_ = Reason::Collision;
  if (merger_->hasTied() && cached_.plan.doubt) failure_ = Reason::OrderMatters;
  return bytes;
}

Int SharedLoop::deliverReductions() {
  Reducer &reducer = *cached_.reducer;
  const std::span<std::byte> record = reducer.contribution(failure_);
  const Int received = comm_.allreduce(record, [&](auto lower, auto higher) {
    reducer.merge(lower, higher);
    // Not every rank makes this merge.
    if (undo_.orderMattered()) Reducer::addFailure(lower, Reason::OrderMatters);
  });
  if (const Reason failure = reducer.finish(record); failure != Reason::None) failure_ = failure;
  return received;
}

void SharedLoop::deliver() {
  if (undo_.endFence()) failure_ = Reason::WrongGuess;
  beforeDelivery();
  Int bytes = merger_ ? deliverMerges() : 0;
  for (const Scatter &scatter : cached_.plan.scatters)
    if (const Int writes = comm_.largest(merger_ ? merger_->countWrites(scatter) : 0);
        writes > 0 && writes <= scatter.writes && failure_ == Reason::None)
      failure_ = Reason::FewChanges;
  bytes += cached_.after.run();
  if (undo_.orderMattered()) failure_ = Reason::OrderMatters;
  if (cached_.reducer) bytes += deliverReductions();
  if (containers_) {
    const auto [received, clashed] = containers_->deliver(comm_, cached_.plan.schedule->lastRank());
    bytes += received;
    if (clashed) failure_ = Reason::SharedContainer;
  }
  observe::tell(&observe::Observer::received, statement_.site(), bytes);
}

std::string SharedLoop::describeIterations() const {
  const auto mine = cached_.plan.schedule->hullOf(comm_.rank(), comm_.rank());
  if (!mine) return "no iterations";
  return "iterations " + std::to_string((*mine)[0].low()) + " to " + std::to_string((*mine)[0].high() + 1);
}

} // namespace hpdl
