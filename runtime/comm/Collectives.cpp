// Collectives made of messages that carry the step's tag. MPI's own have no tag, so ranks that disagree would
// take each other's data.
#include "comm/Communicator.h"
#include "comm/ObservedTraffic.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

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
  const observe::Span span(observe::Activity::Allgather);
  std::vector<std::size_t> starts{0};
  for (int k = 0; k < size_; ++k) starts.push_back(starts.back() + lengths[ahead(k)]);
  std::vector<std::byte> all(starts.back());
  std::ranges::copy(mine, all.begin());
  const auto part = [&](int first, int count) {
    return std::span(all).subspan(starts[first], starts[first + count] - starts[first]);
  };
  for (int held = 1; held < size_; held *= 2) {
    const int count = std::min(held, size_ - held);
    sendAndReceive(part(0, count), ahead(-held), part(held, count), ahead(held));
  }
  std::vector<std::vector<std::byte>> pieces(size_);
  for (int k = 0; k < size_; ++k) pieces[ahead(k)].assign(part(k, 1).begin(), part(k, 1).end());
  return pieces;
}

// Recursive doubling among a power of two of the ranks. To leave so many, the first few ranks form pairs, of
// which the even one takes part for both.
std::int64_t Communicator::allreduce(std::span<std::byte> piece, const Fold &fold) {
  const ContextScope scope(Context::Runtime);
  const observe::Span span(observe::Activity::Allreduce);
  const int players = static_cast<int>(std::bit_floor(static_cast<unsigned>(size_))), pairs = size_ - players;
  const bool isPaired = rank_ < 2 * pairs;
  if (isPaired && rank_ % 2 == 1) {
    sendAndReceive(piece, rank_ - 1, {}, nobody);
    sendAndReceive({}, nobody, piece, rank_ - 1);
    return std::ssize(piece);
  }
  std::vector<std::byte> theirs(piece.size());
  if (isPaired) {
    sendAndReceive({}, nobody, theirs, rank_ + 1);
    fold(piece, theirs);
  }
  const int player = isPaired ? rank_ / 2 : rank_ - pairs;
  for (int bit = 1; bit < players; bit *= 2) {
    const int other = player ^ bit, peer = other + std::min(other, pairs);
    sendAndReceive(piece, peer, theirs, peer);
    if (other < player) std::ranges::swap_ranges(piece, theirs);
    fold(piece, theirs);
  }
  if (isPaired) sendAndReceive(piece, rank_ + 1, {}, nobody);
  return std::ssize(piece) * (std::countr_zero(static_cast<unsigned>(players)) + (isPaired ? 1 : 0));
}

// Each round doubles the run of ranks, ending with its own, whose sum a rank has.
std::int64_t Communicator::sumBelow(std::span<std::uint64_t> numbers) {
  const ContextScope scope(Context::Runtime);
  const observe::Span span(observe::Activity::Allreduce);
  std::vector<std::uint64_t> sums(numbers.begin(), numbers.end()), theirs(numbers.size());
  std::int64_t received = 0;
  for (int distance = 1; distance < size_; distance *= 2) {
    const std::span out = std::span(sums).first(rank_ + distance < size_ ? sums.size() : 0),
                    in = std::span(theirs).first(rank_ >= distance ? sums.size() : 0);
    sendAndReceive(std::as_bytes(out), rank_ + distance, std::as_writable_bytes(in), rank_ - distance);
    std::ranges::transform(in, sums, sums.begin(), std::plus());
    received += static_cast<std::int64_t>(in.size_bytes());
  }
  std::ranges::transform(sums, numbers, numbers.begin(), std::minus());
  return received;
}

// Up the tree of `broadcast`. A rank passes on its own piece, and then those of the ranks below it.
std::vector<std::vector<std::byte>> Communicator::gather(std::span<const std::byte> mine, int root) {
  const ContextScope scope(Context::Runtime);
  const observe::Span span(observe::Activity::Gather, root);
  const int position = ahead(-root);
  std::vector<std::uint64_t> lengths{mine.size()};
  std::vector<std::byte> all(mine.begin(), mine.end());
  for (int bit = 1; bit < size_; bit *= 2) {
    if ((position & bit) != 0) {
      sendAndReceive(std::as_bytes(std::span(lengths)), ahead(-bit), {}, nobody);
      sendAndReceive(all, ahead(-bit), {}, nobody);
      return {};
    }
    if (position + bit >= size_) continue;
    lengths.resize(std::min(2 * bit, size_ - position));
    sendAndReceive({}, nobody, std::as_writable_bytes(std::span(lengths).subspan(bit)), ahead(bit));
    const std::size_t held = all.size();
    all.resize(std::reduce(lengths.begin(), lengths.end()));
    sendAndReceive({}, nobody, std::span(all).subspan(held), ahead(bit));
  }
  std::vector<std::vector<std::byte>> pieces(size_);
  const std::byte *next = all.data();
  for (int k = 0; k < size_; next += lengths[k++]) pieces[ahead(k)].assign(next, next + lengths[k]);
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
