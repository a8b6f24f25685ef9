#include "tiles/TimeLoops.h"

#include "tiles/Policy.h"

namespace hpdl::tiles {
namespace {

constexpr std::size_t mostSweeps = 1024, mostDescribed = 128, mostPlanned = 6;

bool isLoop(const Statement &statement) { return statement.footprint().kind == Footprint::Kind::Independent; }

} // namespace

Assumptions TimeLoops::assumptionsFor(const Statement &statement) const {
  return {program_.arrays, statement.site()};
}

bool TimeLoops::isDue(const char *footprint) {
  return stage_ == Stage::Idle && policy::enabled(program_.comm.size()) && backoff_[footprint].wait-- <= 0;
}

void TimeLoops::start(const char *footprint, const Statement &statement, const Invocation &invocation) {
  footprint_ = footprint;
  statement_ = &statement;
  stage_ = Stage::Recording;
  program_.timeLoop = this;
  obstacle_ = {};
  steps_ = 0;
  record(statement, invocation);
  Assumptions memory = assumptionsFor(statement);
  if (!scalars_.save(statement.footprint(), invocation.arguments, memory)) spoil(Reason::MovingScalar);
  if (obstacle_) finish();
}

void TimeLoops::record(const Statement &statement, const Invocation &invocation) {
  if (recording_.size() == mostSweeps) spoil(Reason::TooManySweeps);
  if (obstacle_) return;
  const auto known = std::ranges::find_if(described_, [&](const auto &one) {
    return one->statement == &statement && one->invocation == invocation && one->assumptions.hold();
  });
  if (known != described_.end()) {
    described_.splice(described_.begin(), described_, known);
  } else {
    if (described_.size() == mostDescribed) described_.pop_back();
    Described &added =
        *described_.emplace_front(new Described{&statement, invocation, assumptionsFor(statement), {}});
    added.sweep = describe(statement.footprint(), invocation.arguments, invocation.counts, added.assumptions);
    added.assumptions.seal();
    if (observe::active()) added.assumptions.findNames(statement.footprint());
  }
  if (observe::active()) described_.front()->assumptions.giveNames();
  obstacle_ = wavefront_.add(recording_.emplace_back(described_.front())->sweep);
}

bool TimeLoops::defer(const Statement &statement, const Invocation &invocation) {
  if (!isLoop(statement)) spoil(Reason::PlainLoopInStep);
  record(statement, invocation);
  return isLoop(statement);
}

bool TimeLoops::endStep(bool more, const Invocation &invocation) {
  if (recording()) {
    ++steps_;
    if (more && !obstacle_ && policy::wantsAnotherStep(wavefront_, steps_, program_.comm.size()))
      return false;
    if (!obstacle_) obstacle_ = {policy::objection(wavefront_, steps_, more, program_.comm.size())};
    if (!obstacle_) launch();
    if (!replaying()) finish();
  } else if (pass_.end >= end_) {
    finish();
    return false;
  } else {
    pass_ = {pass_.end, pass_.end + pass_.size()};
  }
  step_ = 0;
  slice_ = 0;
  scalars_.restore(invocation.arguments);
  return true;
}

TimeLoops::Planned &TimeLoops::plan() {
  for (auto at = planned_.begin(); at != planned_.end(); ++at)
    if (at->recording == recording_ && at->assumptions.hold()) {
      planned_.splice(planned_.begin(), planned_, at);
      return *at;
    }
  if (planned_.size() == mostPlanned) planned_.pop_back();
  const observe::Span span(observe::Activity::Planning);
  Planned &planned = planned_.emplace_front(recording_, assumptionsFor(*statement_));
  planned.batch = planBatch(wavefront_, program_.arrays.ranks(), planned.assumptions);
  planned.assumptions.seal();
  if (!planned.batch) return planned;
  for (auto &[block, state] : planned.batch->changes)
    planned.changes.emplace_back(planned.assumptions.slotOf(block), program_.arrays.intern(std::move(state)));
  planned.before = program_.arrays.exchange(planned.batch->before);
  return planned;
}

void TimeLoops::launch() {
  const observe::Site &site = observe::siteAt(statement_->site().place, observe::SiteKind::Tiles);
  span_.emplace(site);
  Planned &planned = plan();
  program_.comm.step(site.place, mixHash(steps_, wavefront_.longestLag()));
  obstacle_ = {policy::objectionOfAnyRank(program_.comm, planned.batch)};
  if (obstacle_) return;
  HPDL_ASSERT(planned.batch);
  if (program_.comm.isRoot())
    policy::explain(site.place, std::to_string(steps_) + " steps per exchange, in tiles of " +
                                    std::to_string(policy::height(wavefront_)) + " iterations");

  observe::tell(&observe::Observer::entered, site);
  observe::tell(&observe::Observer::received, site, planned.before.run());
  for (const auto &[slot, state] : planned.changes)
    program_.arrays.setState(planned.assumptions.arrayIn(slot), state);
  Run positions;
  for (std::size_t m = 0; m < recording_.size(); ++m) {
    const Statement &statement = *recording_[m]->statement;
    if (!isLoop(statement)) continue;
    const auto [iterations, lag] = slices_.emplace_back(planned.batch->iterations[m], wavefront_.lag(m));
    positions = positions.joined({iterations.begin + lag, iterations.end + lag});
    const Counts &counts = wavefront_.sweeps()[m]->counts;
    observe::tell(&observe::Observer::entered, statement.site());
    observe::tell(&observe::Observer::ran, statement.site(), planned.batch->owned[m] * counts[1] * counts[2]);
  }
  pass_ = {positions.begin, positions.begin + policy::height(wavefront_)};
  end_ = positions.end;
  stage_ = Stage::Replaying;
}

Run TimeLoops::nextSlice() {
  if (slice_ == slices_.size()) fail(statement_->site().place, "this time loop did not repeat its own steps");
  const auto [iterations, lag] = slices_[slice_++];
  return iterations & Run{pass_.begin - lag, pass_.end - lag};
}

void TimeLoops::finish() {
  if (!replaying() && program_.comm.isRoot())
    policy::explain(statement_->site().place, "one step per exchange: " + obstacle_.text());
  Backoff &backoff = backoff_[footprint_];
  // The step that follows a failure is one of those that are waited for.
  backoff = replaying() ? Backoff() : Backoff{backoff.nextWait - 1, 2 * backoff.nextWait};
  span_.reset();
  stage_ = Stage::Idle;
  program_.timeLoop = nullptr;
  footprint_ = nullptr;
  wavefront_ = {};
  recording_.clear();
  slices_.clear();
}

} // namespace hpdl::tiles
