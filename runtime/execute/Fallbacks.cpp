#include "execute/Fallbacks.h"

namespace hpdl {

const Obstacle *Fallbacks::expect(const Statement &statement) {
  const auto known = all_.find(&statement);
  if (statement.history.sharedRuns > 0 || known == all_.end() || !known->second.obstacle) return nullptr;
  Fallback &fallback = known->second;
  if (++fallback.runs < fallback.nextPlan) return &fallback.obstacle;
  // Gaps that doubled would keep step with the program's own cycles.
  fallback.nextPlan = fallback.runs + fallback.runs / 2 + 1;
  return nullptr;
}

Int *Fallbacks::record(const Statement &statement, const CachedPlan *cached, const Obstacle &obstacle) {
  const Access *unbounded = cached == nullptr ? nullptr : cached->plan.unbounded;
  if (statement.footprint().kind != Footprint::Kind::Independent || (!obstacle && unbounded == nullptr))
    return nullptr;
  Fallback &fallback = all_[&statement];
  if (obstacle.reason != Reason::NotWorthSharing) fallback.obstacle = obstacle;
  if (fallback.cause.empty())
    fallback.cause = obstacle ? "every rank ran the whole of it, since " + obstacle.text()
                              : "whole arrays travelled, since " + quote(unbounded->text) + " has no bounds";
  return &fallback.time;
}

std::string Fallbacks::note(Int run) const {
  constexpr Int noticeable = 1'000'000'000;
  Int total = 0;
  for (const auto &[statement, fallback] : all_) total += fallback.time;
  if (total < noticeable || 10 * total <= run) return {};
  const auto &[statement, worst] =
      *std::ranges::max_element(all_, {}, [](const auto &entry) { return entry.second.time; });
  const auto share = [&](Int time) { return std::to_string(100 * time / run) + '%'; };
  std::string text = "the loop at " + statement->place().text() + " took " + share(worst.time) +
                     " of the run: " + worst.cause;
  if (all_.size() > 1) text += "; all loops that fell back took " + share(total);
  return text;
}

} // namespace hpdl
