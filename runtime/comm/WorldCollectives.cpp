// Collectives made of messages that carry the step's tag. MPI's own have no tag, so ranks that disagree would
// take each other's data.
#include "comm/Mpi.h"
#include "comm/Watch.h"
#include "comm/World.h"
#include "comm/WorldSteps.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace hpdl::world {
namespace {

constexpr int nobody = MPI_PROC_NULL;
constexpr std::size_t largestMessage = std::size_t{1} << 30;

void exchange(std::span<const std::byte> out, int to, std::span<std::byte> in, int from) {
  ContextScope scope(Context::Runtime);
  const observe::Flow flows[] = {{from, true, std::ssize(in), largestMessage},
                                 {to, false, std::ssize(out), largestMessage}};
  Watch watch(std::span(flows + in.empty(), !in.empty() + !out.empty()));
  for (std::size_t done = 0; done < std::max(out.size(), in.size()); done += largestMessage) {
    auto count = [&](std::size_t size) { return static_cast<int>(std::min(size - done, largestMessage)); };
    MPI_Request requests[2];
    std::size_t used = 0;
    auto lock = lockMpi();
    if (done < in.size())
      MPI_Irecv(&in[done], count(in.size()), MPI_BYTE, from, tag(), collectiveCommunicator(),
                &requests[used++]);
    if (done < out.size())
      MPI_Isend(&out[done], count(out.size()), MPI_BYTE, to, tag(), collectiveCommunicator(),
                &requests[used++]);
    lock.unlock();
    watch.awaitPeers();
    waitAll({requests, used});
  }
}

void send(std::span<const std::byte> bytes, int to) { exchange(bytes, to, {}, nobody); }
void receive(std::span<std::byte> bytes, int from) { exchange({}, nobody, bytes, from); }

std::span<std::byte> bytesOf(std::uint64_t &word) { return std::as_writable_bytes(std::span(&word, 1)); }

/// The rank `distance` places further round the ring.
int ahead(int distance) { return (rank() + distance + size()) % size(); }

} // namespace

// A binomial tree: a rank hears from the one whose distance from the root lacks its own lowest bit.
void broadcast(std::span<std::byte> bytes, int root) {
  const observe::Span span(observe::Activity::Broadcast, root);
  int position = ahead(-root);
  int bit = position ? position & -position : static_cast<int>(std::bit_ceil(static_cast<unsigned>(size())));
  if (position) receive(bytes, ahead(-bit));
  while (bit /= 2)
    if (position + bit < size()) send(bytes, ahead(bit));
}

// Bruck's method: each round doubles the pieces that a rank holds, starting from its own.
void allgather(std::span<const std::byte> mine, std::span<std::byte> all) {
  std::size_t piece = mine.size();
  if (piece == 0) return;
  const observe::Span span(observe::Activity::Allgather);
  std::memmove(all.data(), mine.data(), piece);
  for (int held = 1; held < size(); held *= 2) {
    std::size_t length = std::min(held, size() - held) * piece;
    exchange(all.first(length), ahead(-held), all.subspan(held * piece, length), ahead(held));
  }
  std::rotate(all.data(), all.data() + (size() - rank()) * piece, all.data() + size() * piece);
}

std::vector<std::vector<std::byte>> allgather(std::span<const std::byte> mine) {
  std::uint64_t length = mine.size();
  std::vector<std::uint64_t> lengths(size());
  allgather(bytesOf(length), std::as_writable_bytes(std::span(lengths)));
  std::vector<std::vector<std::byte>> pieces(size());
  pieces[rank()].assign(mine.begin(), mine.end());
  for (int from = 0; from < size(); from++) {
    pieces[from].resize(lengths[from]);
    broadcast(pieces[from], from);
  }
  return pieces;
}

std::vector<std::vector<std::byte>> gather(std::span<const std::byte> mine, int root) {
  ContextScope scope(Context::Runtime);
  const observe::Span span(observe::Activity::Gather, root);
  std::uint64_t length = mine.size();
  if (rank() != root) {
    send(bytesOf(length), root);
    send(mine, root);
    return {};
  }
  std::vector<std::vector<std::byte>> pieces(size());
  pieces[root].assign(mine.begin(), mine.end());
  for (int from = 0; from < size(); from++) {
    if (from == root) continue;
    receive(bytesOf(length), from);
    pieces[from].resize(length);
    receive(pieces[from], from);
  }
  return pieces;
}

std::uint64_t unite(std::uint64_t flags) {
  const observe::Span span(observe::Activity::Barrier);
  for (int distance = 1; distance < size(); distance *= 2) {
    std::uint64_t theirs = 0;
    exchange(bytesOf(flags), ahead(distance), bytesOf(theirs), ahead(-distance));
    flags |= theirs;
  }
  return flags;
}

void barrier() { unite(0); }

} // namespace hpdl::world
