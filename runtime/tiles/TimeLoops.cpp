#include "tiles/TimeLoops.h"

namespace hpdl::tiles {
namespace {

constexpr std::size_t mostSweeps = 1024;

} // namespace

bool TimeLoops::isDue(const char *footprint) {
  return footprint_ == nullptr && Policy::enabled() && histories_[footprint].wait-- <= 0;
}

void TimeLoops::start(long id, const char *footprint, const Statement &statement,
                      std::span<const Int> arguments, bool alone, int error) {
  if (!policy_ || alone != alone_) policy_.emplace(alone ? nullptr : &program_.comm);
  id_ = id;
  footprint_ = footprint;
  statement_ = &statement;
  alone_ = alone;
  runningTimeLoop = this;
  obstacle_ = {};
  cut_ = false;
  steps_ = 0;
  counter_ = nullptr;
  held_.emplace(FE_ALL_EXCEPT);
  error_ = error;
  recording_.emplace(Grids(alone ? nullptr : &program_.arrays, statement.site()));
  if (!scalars_.save(statement.footprint(), arguments, recording_->grids)) spoil(Reason::MovingScalar);
  recording_->grids.takeLoads();
  record(statement, {.arguments = {arguments.begin(), arguments.end()}});
  if (obstacle_) finish(false);
}

void TimeLoops::record(const Statement &statement, const Invocation &invocation) {
  Recording &recording = *recording_;
  if (recording.sweeps.size() == mostSweeps) spoil(Reason::TooManySweeps);
  if (obstacle_ || cut_) return;
  auto known = std::ranges::find_if(recording.described, [&](const Described &one) {
    return one.statement == &statement && one.invocation == invocation &&
           std::ranges::all_of(one.sweep.loads, &Grids::Load::holds);
  });
  const Sweep &sweep = known != recording.described.end()
                           ? known->sweep
                           : recording.described
                                 .emplace_back(&statement, invocation,
                                               describe(statement.footprint(), invocation.arguments,
                                                        invocation.counts, recording.grids))
                                 .sweep;
  obstacle_ = sweep.obstacle;
  recording.sweeps.push_back(&sweep);
  if (sweep.isLoop) recording.statements.push_back(&statement);
  recording.reduces |= sweep.reduces;
}

void TimeLoops::touch(const char *footprint, std::va_list arguments) {
  if (replaying()) return;
  const RuntimeCall call;
  Statement &statement = call->statementOf(footprint);
  if (alone_) {
    record(statement, {.arguments = readArguments(statement.footprint(), arguments)});
    return;
  }
  // The sweeps that have been recorded speak of blocks that must last.
  const Int regroupings = call->arrays.regroupings;
  call->touch(call->enter(footprint, {1, 1, 1}, arguments));
  if (!call->closing.isOpen() || call->arrays.regroupings != regroupings) spoil();
  record(statement, call->invocation);
}

void TimeLoops::beginLoop(const char *footprint, const Counts &counts, std::va_list arguments) {
  if (replay_) return replay_->beginLoop(arguments);
  if (footprint == nullptr) return spoil();
  const RuntimeCall call;
  const Statement &statement = call->statementOf(footprint);
  if (statement.footprint().indices.empty() || statement.history.obstacle) return spoil();
  if (alone_) {
    call->invocation = {counts, readArguments(statement.footprint(), arguments)};
  } else {
    call->enter(footprint, counts, arguments);
    call->closing.open();
  }
  record(statement, call->invocation);
  if (!call->invocation.empty()) results_.guess(reducedBy(statement.footprint(), call->invocation.arguments));
}

bool TimeLoops::wantsAnotherStep() {
  Recording &recording = *recording_;
  if (steps_ <= 2) {
    const Wavefront wavefront(recording.sweeps, recording.grids);
    obstacle_ = {policy_->objection(wavefront)};
    if (steps_ == 1) recording.firstLag = wavefront.longestLag();
    if (steps_ == 2 && !obstacle_) recording.depth = policy_->depth(recording.firstLag, wavefront);
    if (recording.depth < 2) obstacle_ = {Reason::RowsExceedCache};
  }
  const bool hasRoom = steps_ < 2 || recording.sweeps.size() + 2 * recording.ends[0].first <= mostSweeps;
  return !obstacle_ && hasRoom && steps_ < recording.depth &&
         !(recording.reduces && steps_ >= histories_[footprint_].speculation);
}

bool TimeLoops::goesOn(bool more) {
  if (!replay_ || cut_ || !replay_->holds()) return false;
  return ++step_ < steps_ && more;
}

TimeLoops::Outcome TimeLoops::endStep(bool more, std::span<const Int> arguments, int &error) {
  Outcome outcome = Outcome::WentBack;
  if (!replay_) {
    if (!cut_ && !obstacle_) {
      ++steps_;
      recording_->ends.emplace_back(recording_->sweeps.size(), recording_->statements.size());
      if (wantsAnotherStep() && more) return Outcome::GoesOn;
    }
    held_.reset();
    error = error_;
    if (!obstacle_ && steps_ < 2) {
      obstacle_ = {cut_ ? Reason::StepActs : Reason::LastStep};
      if (recording_->reduces && histories_[footprint_].nextWait > 1) results_.guessAgain();
    }
    if (!obstacle_) launch(error);
    if (obstacle_) finish(false);
  } else if (!replay_->isLastPass()) {
    HPDL_ASSERT(step_ == steps_);
    replay_->nextPass(error);
  } else if (step_ == steps_) {
    replay_->commit(error);
    if (counter_ != nullptr) *counter_ += steps_;
    History &history = histories_[footprint_];
    history = {.speculation = Policy::nextSpeculation(
                   more && steps_ >= history.speculation ? steps_ : history.speculation / 2)};
    finish(true);
    return Outcome::GoesOn;
  } else {
    replay_->undo(error);
    // The steps before this one were right, and are worth a batch of their own.
    const bool triesFewer = step_ >= 2;
    histories_[footprint_].speculation = triesFewer ? step_ : Policy::nextSpeculation(0);
    obstacle_ = {Reason::WentTooFar};
    finish(triesFewer);
    if (triesFewer) outcome = Outcome::WentBackToTryFewer;
  }
  step_ = 0;
  cut_ = false;
  scalars_.restore(arguments);
  return outcome;
}

void TimeLoops::launch(int &error) {
  Recording &recording = *recording_;
  const auto &ends = recording.ends;
  recording.statements.resize(ends.back().second);
  const observe::Site &site = observe::siteAt(statement_->place(), observe::SiteKind::Tiles);
  span_.emplace(site);
  {
    const observe::Span span(observe::Activity::Planning);
    wavefront_.emplace(std::span(recording.sweeps).first(ends.back().first), recording.grids);
    obstacle_ = {scalars_.places().overlaps(recording.grids.tables()) ? Reason::MovingScalar
                                                                      : wavefront_->objection()};
    if (obstacle_) return;
    if (!alone_) program_.comm.step(site.place, mixHash(steps_, wavefront_->longestLag()));
    batch_.emplace(*wavefront_, recording.grids, alone_ ? nullptr : &program_.arrays, ends[0].second,
                   ends.back().second - ends[ends.size() - 2].second);
  }
  obstacle_ = {policy_->objection(*wavefront_, *batch_)};
  if (obstacle_) return;
  const Shape shape = policy_->shape(*wavefront_);
  if (program_.comm.isRoot())
    Policy::explain(
        site.place,
        std::to_string(steps_) + " steps at a time, in tiles of " + std::to_string(shape.height) +
            " iterations" +
            (shape.strip > 0 ? " by " + std::to_string(shape.strip) + " of the next loop" : "") +
            (shape.window > 0 ? ", with " + std::to_string(shape.window) + " at a time from the disk" : ""));
  if (!alone_) program_.errors.agreeOnErrno(error);
  replay_.emplace(program_, comm(), *batch_, std::move(recording.statements), results_, shape, site, error);
}

void TimeLoops::finish(bool succeeded) {
  if (!succeeded) {
    if (program_.comm.isRoot())
      Policy::explain(statement_->place(), "one step at a time: " + obstacle_.text());
    History &history = histories_[footprint_];
    // The step that follows a failure is one of those that are waited for.
    history.wait = history.nextWait - 1;
    history.nextWait *= 2;
  }
  runningTimeLoop = nullptr;
  footprint_ = nullptr;
  held_.reset();
  span_.reset();
  replay_.reset();
  batch_.reset();
  wavefront_.reset();
  recording_.reset();
}

} // namespace hpdl::tiles
