// Collectives made of messages that carry the step's tag. MPI's own have no tag, so ranks that disagree would
// take each other's data.
#include "comm/Communicator.h"
#include "comm/ObservedTraffic.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace hpdl {
namespace {

/// The peer of a side that has no bytes.
constexpr int nobody = -1;

std::span<std::byte> bytesOf(std::uint64_t &word) { return std::as_writable_bytes(std::span(&word, 1)); }

/// Removes one message's worth from the front.
template <class Byte> std::span<Byte> takeMessage(std::span<Byte> &bytes) {
  const std::span<Byte> taken = bytes.first(std::min<std::size_t>(bytes.size(), largestMessage));
  bytes = bytes.subspan(taken.size());
  return taken;
}

} // namespace

void Communicator::sendAndReceive(std::span<const std::byte> out, int to, std::span<std::byte> in, int from) {
  const ContextScope scope(Context::Runtime);
  if (pendingStep_ != nullptr) pendingStep_();
  const observe::Flow flows[] = {{from, true, std::ssize(in), largestMessage},
                                 {to, false, std::ssize(out), largestMessage}};
  ObservedTraffic observed(*this, std::span(flows + in.empty(), !in.empty() + !out.empty()));
  while (!in.empty() || !out.empty()) {
    std::array<Request, 2> requests;
    if (!in.empty()) requests[0] = start(Lane::Collectives, Message::from(from, takeMessage(in)));
    if (!out.empty()) requests[1] = start(Lane::Collectives, Message::to(to, takeMessage(out)));
    observed.awaitPeers();
    waitAll(requests);
  }
}

// A binomial tree: a rank hears from the one whose distance from the root lacks its own lowest bit.
void Communicator::broadcast(std::span<std::byte> bytes, int root) {
  const observe::Span span(observe::Activity::Broadcast, root);
  const int position = ahead(-root);
  int bit = position ? position & -position : static_cast<int>(std::bit_ceil(static_cast<unsigned>(size_)));
  if (position) sendAndReceive({}, nobody, bytes, ahead(-bit));
  while (bit /= 2)
    if (position + bit < size_) sendAndReceive(bytes, ahead(bit), {}, nobody);
}

std::string Communicator::fromRoot(std::string text) {
  std::uint64_t length = text.size();
  broadcast(bytesOf(length), 0);
  text.resize(length);
  broadcast(std::as_writable_bytes(std::span(text)), 0);
  return text;
}

// Bruck's method: each round doubles the pieces that a rank holds, starting from its own.
void Communicator::allgather(std::span<const std::byte> mine, std::span<std::byte> all) {
  const std::size_t piece = mine.size();
  HPDL_ASSERT(all.size() == piece * size_);
  if (piece == 0) return;
  const observe::Span span(observe::Activity::Allgather);
  std::memmove(all.data(), mine.data(), piece);
  for (int held = 1; held < size_; held *= 2) {
    const std::size_t length = std::min(held, size_ - held) * piece;
    sendAndReceive(all.first(length), ahead(-held), all.subspan(held * piece, length), ahead(held));
  }
  std::rotate(all.data(), all.data() + (size_ - rank_) * piece, all.data() + size_ * piece);
}

std::vector<std::vector<std::byte>> Communicator::allgather(std::span<const std::byte> mine) {
  const std::vector<std::size_t> lengths = fromAll(mine.size());
  std::vector<std::vector<std::byte>> pieces(size_);
  pieces[rank_].assign(mine.begin(), mine.end());
  for (int from = 0; from < size_; from++) {
    pieces[from].resize(lengths[from]);
    broadcast(pieces[from], from);
  }
  return pieces;
}

std::vector<std::vector<std::byte>> Communicator::gather(std::span<const std::byte> mine, int root) {
  const ContextScope scope(Context::Runtime);
  const observe::Span span(observe::Activity::Gather, root);
  std::uint64_t length = mine.size();
  if (rank_ != root) {
    sendAndReceive(bytesOf(length), root, {}, nobody);
    sendAndReceive(mine, root, {}, nobody);
    return {};
  }
  std::vector<std::vector<std::byte>> pieces(size_);
  pieces[root].assign(mine.begin(), mine.end());
  for (int from = 0; from < size_; from++) {
    if (from == root) continue;
    sendAndReceive({}, nobody, bytesOf(length), from);
    pieces[from].resize(length);
    sendAndReceive({}, nobody, pieces[from], from);
  }
  return pieces;
}

std::uint64_t Communicator::unite(std::uint64_t flags) {
  const observe::Span span(observe::Activity::Barrier);
  for (int distance = 1; distance < size_; distance *= 2) {
    std::uint64_t theirs = 0;
    sendAndReceive(bytesOf(flags), ahead(distance), bytesOf(theirs), ahead(-distance));
    flags |= theirs;
  }
  return flags;
}

} // namespace hpdl
