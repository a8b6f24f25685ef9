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

std::vector<Iterations> DealtSchedule::iterationsOf(int rank) const {
  std::vector<Iterations> all;
  if (rank >= ranksUsed()) return all;
  const auto positions = [&](int loop) { return deals_[loop].positions(deals_[loop].partOf(rank)); };
  const std::vector<Box> middle = positions(1), inner = positions(2);
  for (const Box &i : positions(0))
    for (const Box &j : middle)
      for (const Box &k : inner) all.push_back({i, j, k});
  return all;
}

std::optional<Iterations> DealtSchedule::hullOf(int first, int last) const {
  if (first >= ranksUsed()) return std::nullopt;
  Iterations hull;
  for (int loop = 0; loop < maxCollapse; ++loop) {
    const Deal &deal = deals_[loop];
    const int round = deal.rankStride * deal.parts;
    const Run run =
        first / round == last / round ? deal.hull(deal.partOf(first), deal.partOf(last)) : Run{0, deal.count};
    if (run.empty()) return std::nullopt;
    hull[loop] = boxOf(run);
  }
  return hull;
}

Int DealtSchedule::turnOf(int rank) const {
  Chunk chunk{};
  if (!advance(rank, chunk)) return noHigh;
  return (chunk[0].begin * deals_[1].count + chunk[1].begin) * deals_[2].count + chunk[2].begin;
}

int DealtSchedule::lastRank() const {
  int rank = 0;
  for (const Deal &deal : deals_) rank += deal.owner(deal.count - 1) * deal.rankStride;
  return rank;
}

bool DealtSchedule::advance(int rank, Chunk &chunk) const {
  const auto next = [&](int loop, Int from) {
    const Deal &deal = deals_[loop];
    chunk[loop] = deal.parts == 1 ? Run{from, deal.count} : deal.next(deal.partOf(rank), from);
    return !chunk[loop].empty();
  };
  int loop = -1;
  if (!chunk[0].empty()) {
    for (loop = maxCollapse - 1; loop >= 0; --loop)
      if ((deals_[loop].cycle > 0) && next(loop, chunk[loop].end)) break;
    if (loop < 0) return false;
  } else if (rank >= ranksUsed()) {
    return false;
  }
  while (++loop < maxCollapse)
    if (!next(loop, 0)) return false;
  return true;
}

} // namespace hpdl
