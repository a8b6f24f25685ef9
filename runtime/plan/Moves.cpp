#include "plan/Moves.h"

namespace hpdl {
namespace {

void receiveMissing(const Block &block, const State &state, const Region &region, Transfers &transfers) {
  // Only a byte that has a home can be stale.
  HPDL_ASSERT(state.layout->covered().covers(region));
  for (auto &[home, part] : state.layout->byHome(region - state.layout->mine() - state.have))
    transfers.receive(home, block.start, std::move(part));
}

} // namespace

void Transfers::broadcast(int root, Ranks ranks, Address start, const Region &region) {
  if (ranks.me != root) return receive(root, start, region);
  for (int peer = 0; peer < ranks.size && !region.empty(); ++peer)
    if (peer != root) send(peer, start, region);
}

std::size_t Transfers::weight() const {
  std::size_t runs = 0;
  for (const auto *side : {&sends, &receives})
    for (const auto &[peer, parts] : *side)
      for (const Part &part : parts) runs += part.region.weight();
  return runs;
}

void gather(const Block &block, State &state, const Region &region, Ranks ranks, Transfers &transfers) {
  const Region wanted = region & state.stale;
  if (wanted.empty()) return;
  receiveMissing(block, state, wanted, transfers);
  const Region mine = wanted & state.layout->mine();
  for (int peer = 0; peer < ranks.size && !mine.empty(); ++peer)
    if (peer != ranks.me) transfers.send(peer, block.start, mine - state.lentTo(peer));
  state.stale -= wanted;
  state.dropCopies(wanted);
}

void relayout(const Block &block, State &state, const Region &where, std::vector<Piece> pieces, Ranks ranks,
              Transfers &transfers) {
  std::vector<Run> covered;
  covered.reserve(pieces.size());
  for (const Piece &piece : pieces) covered.push_back(piece.bytes);
  gather(block, state, where - Region(std::move(covered)), ranks, transfers);
  for (Piece &kept : state.layout->without(where)) pieces.push_back(std::move(kept));
  auto next = std::make_shared<const Layout>(std::move(pieces), ranks.me);
  if (*next != *state.layout) moveHomes(block, state, where, std::move(next), {}, transfers);
}

void moveHomes(const Block &block, State &state, const Region &where, std::shared_ptr<const Layout> next,
               const Region &unwanted, Transfers &transfers) {
  const Region moved = (where & state.stale) - unwanted;
  if (!moved.empty()) {
    const Region arriving = (moved & next->mine()) - state.layout->mine();
    const Region leaving = (moved & state.layout->mine()) - next->mine();
    receiveMissing(block, state, arriving, transfers);
    for (const auto &[home, part] : next->byHome(leaving))
      transfers.send(home, block.start, part - state.lentTo(home));
    // The new home knows of one copy only: the old home's.
    state.dropCopies(moved);
    state.have |= leaving;
    for (const auto &[home, part] : state.layout->byHome(arriving)) state.lent[home] |= part;
  }
  if (!unwanted.empty()) state.dropCopies(unwanted);
  state.layout = std::move(next);
}

void borrow(const Block &block, State &state, const Region &needed, Transfers &transfers) {
  if (state.stale.empty()) return;
  const Region away = (needed - state.layout->mine()) & state.stale;
  receiveMissing(block, state, away, transfers);
  state.have |= away;
}

void lend(const Block &block, State &state, int peer, const Region &needed, Transfers &transfers) {
  if (state.stale.empty()) return;
  Region missing = (needed & state.layout->mine() & state.stale) - state.lentTo(peer);
  if (missing.empty()) return;
  state.lent[peer] |= missing;
  transfers.send(peer, block.start, std::move(missing));
}

} // namespace hpdl
