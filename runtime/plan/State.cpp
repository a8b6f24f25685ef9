#include "plan/State.h"

namespace hpdl {

State State::initial(const Block &block) {
  State state;
  state.layout = std::make_shared<Layout>();
  if (block.storage != Storage::Heap && block.storage != Storage::Static)
    state.indeterminate = Region(Run{0, block.size});
  return state;
}

void State::dropCopies(const Region &region) {
  scanned = false;
  have -= region;
  for (auto at = lent.begin(); at != lent.end();)
    at = (at->second -= region).empty() ? lent.erase(at) : std::next(at);
}

const Region &State::lentTo(int peer) const {
  static const Region *const nothing = new Region;
  const auto at = lent.find(peer);
  return at == lent.end() ? *nothing : at->second;
}

std::size_t State::weight() const {
  std::size_t runs = 1 + stale.weight() + have.weight();
  for (const auto &[peer, region] : lent) runs += region.weight();
  return runs;
}

std::uint64_t State::hash() const {
  std::uint64_t hash =
      mixHash(mixHash(layout->hash(), stale.hash()), mixHash(have.hash(), indeterminate.hash()));
  for (const auto &[peer, region] : lent) hash = mixHash(hash, peer, region.hash());
  return hash;
}

bool State::operator==(const State &other) const {
  return *layout == *other.layout && stale == other.stale && have == other.have && lent == other.lent &&
         indeterminate == other.indeterminate && scanned == other.scanned && surveyed == other.surveyed;
}

SharedState StateTable::intern(State state) {
  const std::uint64_t hash = state.hash();
  // A state that comes and goes would leave a long chain of entries with its hash.
  for (auto [at, end] = states_.equal_range(hash); at != end;) {
    SharedState known = at->second.lock();
    if (known && *known == state) return known;
    at = known ? std::next(at) : states_.erase(at);
  }
  if (states_.size() >= sweepAt_) {
    std::erase_if(states_, [](const auto &entry) { return entry.second.expired(); });
    sweepAt_ = 2 * states_.size() + 256;
  }
  auto shared = std::make_shared<const State>(std::move(state));
  states_.emplace(hash, shared);
  return shared;
}

} // namespace hpdl
