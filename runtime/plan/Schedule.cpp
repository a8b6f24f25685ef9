#include "plan/Schedule.h"

namespace hpdl {
namespace {

Box boxOf(Run run) {
  Box box{.base = run.begin};
  box.extend(1, run.size());
  return box;
}

} // namespace

Iterations iterationsIn(Run outer, const Counts &counts) {
  return {boxOf(outer), boxOf({0, counts[1]}), boxOf({0, counts[2]})};
}

std::vector<Iterations> StaticSchedule::iterationsOf(int rank) const {
  std::vector<Iterations> all;
  if (rank >= ranksUsed()) return all;
  const auto positions = [&](int loop) {
    return distributions_[loop].positions(distributions_[loop].partOf(rank));
  };
  const std::vector<Box> middle = positions(1), inner = positions(2);
  for (const Box &i : positions(0))
    for (const Box &j : middle)
      for (const Box &k : inner) all.push_back({i, j, k});
  return all;
}

std::optional<Iterations> StaticSchedule::hullOf(int first, int last) const {
  if (first >= ranksUsed()) return std::nullopt;
  Iterations hull;
  for (int loop = 0; loop < maxCollapse; ++loop) {
    const Distribution &distribution = distributions_[loop];
    const int round = distribution.rankStride * distribution.parts;
    const Run run = first / round == last / round
                        ? distribution.hull(distribution.partOf(first), distribution.partOf(last))
                        : Run{0, distribution.count};
    if (run.empty()) return std::nullopt;
    hull[loop] = boxOf(run);
  }
  return hull;
}

Int StaticSchedule::orderOf(int rank) const {
  Chunk chunk{};
  if (!advance(rank, chunk)) return noHigh;
  return (chunk[0].begin * distributions_[1].count + chunk[1].begin) * distributions_[2].count +
         chunk[2].begin;
}

int StaticSchedule::firstRank() const {
  int rank = 0;
  for (const Distribution &distribution : distributions_)
    rank += distribution.owner(0) * distribution.rankStride;
  return rank;
}

int StaticSchedule::lastRank() const {
  int rank = 0;
  for (const Distribution &distribution : distributions_)
    rank += distribution.owner(distribution.count - 1) * distribution.rankStride;
  return rank;
}

bool StaticSchedule::advance(int rank, Chunk &chunk) const {
  const auto next = [&](int loop, Int from) {
    const Distribution &distribution = distributions_[loop];
    chunk[loop] = distribution.parts == 1 ? Run{from, distribution.count}
                                          : distribution.next(distribution.partOf(rank), from);
    return !chunk[loop].empty();
  };
  int loop = -1;
  if (!chunk[0].empty()) {
    for (loop = maxCollapse - 1; loop >= 0; --loop)
      if ((distributions_[loop].cycle > 0) && next(loop, chunk[loop].end)) break;
    if (loop < 0) return false;
  } else if (rank >= ranksUsed()) {
    return false;
  }
  while (++loop < maxCollapse)
    if (!next(loop, 0)) return false;
  return true;
}

std::vector<Iterations> ListedSchedule::iterationsOf(int rank) const {
  std::vector<Iterations> all;
  for (Run run : byRank_[rank].runs()) all.push_back(iterationsIn(run, counts_));
  return all;
}

std::optional<Iterations> ListedSchedule::hullOf(int first, int last) const {
  Run hull;
  for (int rank = first; rank <= last; ++rank) hull = hull.joined(byRank_[rank].hull());
  return hull.empty() ? std::nullopt : std::optional(iterationsIn(hull, counts_));
}

// The rank only breaks ties, while every rank may still run everything.
Int ListedSchedule::orderOf(int rank) const {
  return byRank_[rank].empty() ? noHigh : byRank_[rank].hull().begin * std::ssize(byRank_) + rank;
}

int ListedSchedule::firstRank() const {
  const auto start = [](const Region &ran) { return ran.empty() ? noHigh : ran.hull().begin; };
  return static_cast<int>(std::ranges::min_element(byRank_, {}, start) - byRank_.begin());
}

int ListedSchedule::lastRank() const {
  const auto last = std::ranges::max_element(byRank_, {}, [](const Region &ran) { return ran.hull().end; });
  return static_cast<int>(last - byRank_.begin());
}

bool ListedSchedule::advance(int rank, Chunk &chunk) const {
  const std::vector<Run> runs = byRank_[rank].runs();
  const auto next = std::ranges::lower_bound(runs, chunk[0].end, {}, &Run::begin);
  if (next != runs.end()) chunk = {*next, Run{0, counts_[1]}, Run{0, counts_[2]}};
  return next != runs.end();
}

} // namespace hpdl
