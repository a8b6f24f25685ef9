#include "tiles/TimeLoops.h"

#include "loop/Names.h"
#include "loop/World.h"
#include "tiles/Policy.h"

namespace hpdl::tiles {
namespace {

constexpr std::size_t mostSweeps = 1024, mostDescribed = 128, mostPlanned = 6;

bool isLoop(const Code &code) { return code.footprint().kind == Footprint::Kind::Independent; }

} // namespace

bool TimeLoops::isDue(const char *footprint) {
  return stage_ == Stage::Idle && policy::enabled() && patience_[footprint].wait-- <= 0;
}

void TimeLoops::start(const char *footprint, const Code &code, std::span<const Int> key) {
  footprint_ = footprint;
  code_ = &code;
  stage_ = Stage::Recording;
  obstacle_.clear();
  steps_ = 0;
  record(code, key);
  Premises memory(arrays_, code.site());
  if (!cells_.save(code.footprint(), key.subspan(maxCollapse), memory))
    spoil("a step writes through a pointer that it changes");
  if (!obstacle_.empty()) finish();
}

void TimeLoops::record(const Code &code, std::span<const Int> key) {
  if (recording_.size() == mostSweeps) spoil("a step runs too many loops");
  if (!obstacle_.empty()) return;
  const auto known = std::ranges::find_if(described_, [&](const auto &one) {
    return one->code == &code && std::ranges::equal(one->key, key) && one->premises.hold();
  });
  if (known != described_.end()) {
    described_.splice(described_.begin(), described_, known);
  } else {
    if (described_.size() == mostDescribed) described_.pop_back();
    Described &added = *described_.emplace_front(
        new Described{&code, {key.begin(), key.end()}, Premises(arrays_, code.site()), {}});
    added.sweep =
        describe(code.footprint(), key.subspan(maxCollapse), {key[0], key[1], key[2]}, added.premises);
    added.premises.seal();
    if (observe::active()) added.premises.findNames(code.footprint());
  }
  if (observe::active()) described_.front()->premises.giveNames();
  obstacle_ = wavefront_.add(recording_.emplace_back(described_.front())->sweep);
}

bool TimeLoops::defer(const Code &code, std::span<const Int> key) {
  if (!isLoop(code)) spoil("a plain loop touches an array");
  record(code, key);
  return isLoop(code);
}

bool TimeLoops::endStep(bool more, std::span<const Int> key) {
  if (recording()) {
    ++steps_;
    if (more && obstacle_.empty() && policy::wantsAnotherStep(wavefront_, steps_)) return false;
    if (obstacle_.empty()) obstacle_ = policy::objection(wavefront_, steps_, more);
    if (obstacle_.empty()) launch();
    if (!replaying()) finish();
  } else if (pass_.end >= end_) {
    finish();
    return false;
  } else {
    pass_ = {pass_.end, pass_.end + pass_.size()};
  }
  step_ = 0;
  turn_ = 0;
  cells_.restore(key.subspan(maxCollapse));
  return true;
}

TimeLoops::Planned &TimeLoops::plan() {
  for (auto at = planned_.begin(); at != planned_.end(); ++at)
    if (at->recording == recording_ && at->premises.hold()) {
      planned_.splice(planned_.begin(), planned_, at);
      return *at;
    }
  if (planned_.size() == mostPlanned) planned_.pop_back();
  const observe::Span span(observe::Activity::Planning);
  Planned &planned = planned_.emplace_front(recording_, Premises(arrays_, code_->site()));
  planned.batch = planBatch(wavefront_, allRanks(), planned.premises);
  planned.premises.seal();
  if (!planned.batch) return planned;
  for (auto &[block, state] : planned.batch->changes)
    planned.changes.emplace_back(planned.premises.slotOf(block), arrays_.intern(std::move(state)));
  planned.before.emplace(world(), planned.batch->before, nameAt);
  return planned;
}

void TimeLoops::launch() {
  const observe::Site &site = observe::siteAt(code_->site().place, "tiles");
  span_.emplace(site);
  Planned &planned = plan();
  world().step(site.place, mixHash(steps_, wavefront_.longestLag()));
  obstacle_ = policy::objectionOfAnyRank(planned.batch);
  if (!obstacle_.empty() || !planned.batch || !planned.before) return;
  policy::explain(site.place, std::to_string(steps_) + " steps per exchange, in tiles of " +
                                  std::to_string(policy::height(wavefront_)) + " iterations");

  observe::tell(&observe::Observer::entered, site);
  observe::tell(&observe::Observer::received, site, planned.before->run());
  for (const auto &[slot, state] : planned.changes) arrays_.setState(planned.premises.arrayIn(slot), state);
  Run positions;
  for (std::size_t m = 0; m < recording_.size(); ++m) {
    const Code &code = *recording_[m]->code;
    if (!isLoop(code)) continue;
    const auto [iterations, lag] = turns_.emplace_back(planned.batch->iterations[m], wavefront_.lag(m));
    positions = positions.joined({iterations.begin + lag, iterations.end + lag});
    const Counts &counts = wavefront_.sweeps()[m]->counts;
    observe::tell(&observe::Observer::entered, code.site());
    observe::tell(&observe::Observer::ran, code.site(), planned.batch->owned[m] * counts[1] * counts[2]);
  }
  pass_ = {positions.begin, positions.begin + policy::height(wavefront_)};
  end_ = positions.end;
  stage_ = Stage::Replaying;
}

Run TimeLoops::nextSlice() {
  if (turn_ == turns_.size()) fail(code_->site().place, "this time loop did not repeat its own steps");
  const auto [iterations, lag] = turns_[turn_++];
  return iterations & Run{pass_.begin - lag, pass_.end - lag};
}

void TimeLoops::finish() {
  if (!replaying()) policy::explain(code_->site().place, "one step per exchange: " + obstacle_);
  Patience &patience = patience_[footprint_];
  // The step that follows a failure is one of those that are waited for.
  patience = replaying() ? Patience() : Patience{patience.nextWait - 1, 2 * patience.nextWait};
  span_.reset();
  stage_ = Stage::Idle;
  footprint_ = nullptr;
  wavefront_ = {};
  recording_.clear();
  turns_.clear();
}

} // namespace hpdl::tiles
