// Collectives made of messages that carry the step's tag. MPI's own have no tag, so ranks that disagree would
// take each other's data.
#include "comm/Communicator.h"
#include "comm/ObservedTraffic.h"
#include "comm/Packing.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace hpdl {
namespace {

/// The peer of a side that has no bytes.
constexpr int nobody = -1;

std::span<std::byte> bytesOf(std::uint64_t &word) { return std::as_writable_bytes(std::span(&word, 1)); }
std::span<const std::byte> bytesOf(std::string_view text) { return std::as_bytes(std::span(text)); }

/// By rank.
using Pieces = std::vector<std::vector<std::byte>>;

/// Those of `count` ranks round the ring. Empty ones are left out, so that ranks with nothing to say cost no
/// bytes.
std::string packed(const Pieces &pieces, int first, int count) {
  Writer out;
  for (int k = 0; k < count; ++k) {
    const std::int64_t rank = (first + k) % std::ssize(pieces);
    if (pieces[rank].empty()) continue;
    out.putSmall(rank);
    out.putBytes({reinterpret_cast<const char *>(pieces[rank].data()), pieces[rank].size()});
  }
  return std::move(out.bytes);
}

void unpack(std::string_view letter, Pieces &pieces) {
  for (Reader in(letter); !in.atEnd();) {
    std::vector<std::byte> &piece = pieces[in.getSmall()];
    const std::span bytes = bytesOf(in.getBytes());
    piece.assign(bytes.begin(), bytes.end());
  }
}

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
  const observe::Span span(observe::Activity::Allgather);
  Pieces pieces(size_);
  pieces[rank_].assign(mine.begin(), mine.end());
  for (int held = 1; held < size_; held *= 2) {
    const std::string out = packed(pieces, rank_, std::min(held, size_ - held));
    std::uint64_t sent = out.size(), received = 0;
    sendAndReceive(bytesOf(sent), ahead(-held), bytesOf(received), ahead(held));
    std::string in(received, '\0');
    sendAndReceive(bytesOf(out), ahead(-held), std::as_writable_bytes(std::span(in)), ahead(held));
    unpack(in, pieces);
  }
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
  Pieces pieces(size_);
  pieces[rank_].assign(mine.begin(), mine.end());
  for (int bit = 1; bit < size_; bit *= 2) {
    if ((position & bit) != 0) {
      const std::string out = packed(pieces, rank_, std::min(bit, size_ - position));
      std::uint64_t length = out.size();
      sendAndReceive(bytesOf(length), ahead(-bit), {}, nobody);
      sendAndReceive(bytesOf(out), ahead(-bit), {}, nobody);
      return {};
    }
    if (position + bit >= size_) continue;
    std::uint64_t length = 0;
    sendAndReceive({}, nobody, bytesOf(length), ahead(bit));
    std::string in(length, '\0');
    sendAndReceive({}, nobody, std::as_writable_bytes(std::span(in)), ahead(bit));
    unpack(in, pieces);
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
