#include "plan/OnDemand.h"

namespace hpdl {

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
Int ListedSchedule::turnOf(int rank) const {
  return byRank_[rank].empty() ? noHigh : byRank_[rank].hull().begin * std::ssize(byRank_) + rank;
}

int ListedSchedule::lastRank() const {
  const auto last = std::ranges::max_element(byRank_, {}, [](const Region &ran) { return ran.hull().end; });
  return static_cast<int>(last - byRank_.begin());
}

bool ListedSchedule::advance(int rank, Chunk &chunk) const {
  const std::vector<Run> &runs = byRank_[rank].runs();
  const auto next = std::ranges::lower_bound(runs, chunk[0].end, {}, &Run::begin);
  if (next != runs.end()) chunk = {*next, Run{0, counts_[1]}, Run{0, counts_[2]}};
  return next != runs.end();
}

Snapshot::Snapshot(Region addresses) : addresses_(std::move(addresses)) {
  bytes_.reserve(addresses_.bytes());
  for (Run run : addresses_.runs()) {
    starts_.push_back(bytes_.size());
    bytes_.insert(bytes_.end(), bytesAt(run.begin), bytesAt(run.end));
  }
}

std::size_t Snapshot::runAt(Address address) const {
  return std::ranges::upper_bound(addresses_.runs(), address, {}, &Run::end) - addresses_.runs().begin();
}

bool Snapshot::holds(const Merge &merge) const {
  Region needed = merge.undo;
  for (const auto &[peer, region] : merge.out) needed |= region;
  return std::ranges::all_of(needed.runs(), [&](Run run) {
    const Run wanted{merge.start + run.begin, merge.start + run.end};
    const std::size_t index = runAt(wanted.begin);
    return index < starts_.size() && (addresses_.runs()[index] & wanted) == wanted;
  });
}

const std::byte *Snapshot::at(Address address) const {
  const std::size_t index = runAt(address);
  return &bytes_[starts_[index] + (address - addresses_.runs()[index].begin)];
}

} // namespace hpdl
