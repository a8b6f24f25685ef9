// Spreads what replicated code has just read, so that no rank has to hold all of a large input.
#include "base/Hooks.h"
#include "execute/Program.h"
#include "memory/Extents.h"
#include "memory/Pages.h"

#include <numeric>
#include <ranges>

namespace hpdl {
namespace {

/// A smaller array is not worth fetching again, should replicated code go on to use it.
constexpr Int smallestArray = Int{32} << 20;
constexpr Int hugePage = memory::hugePageSize;

/// Most loops go through an array in order, so equal blocks are the best guess.
std::shared_ptr<const Layout> inBlocks(const Block &block, Ranks ranks) {
  const Int page = memory::pageSize(), pages = ceilDiv(block.size, page);
  const Piece piece{.bytes = {0, block.size},
                    .axes = {{page, {.count = pages, .extent = pages, .parts = ranks.size}}},
                    .inferred = true};
  return std::make_shared<Layout>(std::vector{piece}, ranks.me);
}

/// Under any other layout, each rank has a part of every page.
bool isInBlocks(const Layout &layout, Run bytes) {
  const Piece *piece = layout.pieceAt(bytes.begin);
  if (piece == nullptr || piece->bytes.end < bytes.end || piece->holdsPointers) return false;
  return piece->axes.empty() ||
         (piece->axes[0].distribution.cycle == 0 &&
          std::ranges::all_of(piece->axes | std::views::drop(1),
                              [](const Piece::Axis &axis) { return axis.distribution.parts == 1; }));
}

/// Between two reads the program may have stored a pointer into a library, which differs between ranks.
bool isSameOnAllRanks(Communicator &comm, const void *start, std::size_t size) {
  const auto *words = static_cast<const std::uint64_t *>(start);
  const std::uint64_t sum = std::reduce(words, words + size / sizeof *words);
  return std::ranges::count(comm.fromAll(sum), sum) == comm.size();
}

void spreadHugePage(Program &program, Array &array, Run bytes) {
  State state = *array.state;
  if (state.layout->pieces().empty()) state.layout = inBlocks(array.block, program.arrays.ranks());
  void *const start = bytesAt(array.block.start + bytes.begin);
  if (state.stale.overlaps(bytes) || !isInBlocks(*state.layout, bytes) ||
      !isSameOnAllRanks(program.comm, start, bytes.size()))
    return;
  state.stale |= Region(bytes);
  state.dropCopies(Region(bytes));
  const bool isMine = state.layout->mine().overlaps(bytes);
  program.arrays.setState(array, program.arrays.intern(std::move(state)));
  if (!isMine) memory::discard(start, bytes.size());
  program.closing.holdClosed(program.place());
}

} // namespace

std::size_t hooks::spread(void *start, std::size_t size) {
  if (!directivesCount() || !memory::canProtect() || program().comm.size() == 1 ||
      program().timeLoop != nullptr)
    return 0;
  const auto extent = memory::findExtent(start);
  if (!extent || !extent->heap || !extent->ownPages || extent->size < smallestArray) return 0;
  const RuntimeCall call;
  Array &array = *call->arrays.find(addressOf(start));
  const Int first = addressOf(start) - array.block.start;
  const Int end = std::min(first + static_cast<Int>(size), array.block.size);
  // Rank 0's huge pages count, since a block need not have the same address on all ranks.
  Int at = first + floorMod(-addressOf(start), hugePage);
  call->comm.step({"a large read"}, first);
  call->comm.broadcast(std::as_writable_bytes(std::span(&at, 1)), 0);
  for (; at + hugePage <= end; at += hugePage) spreadHugePage(*call, array, {at, at + hugePage});
  return std::max<Int>(end - at, 0);
}

} // namespace hpdl
