// Spreads what replicated code has just read, so that no rank has to hold all of a large input.
#include "base/Hooks.h"
#include "comm/Packing.h"
#include "execute/Program.h"
#include "memory/BlockTable.h"
#include "memory/Extents.h"
#include "memory/Pages.h"
#include "platform/AddressSpace.h"
#include "platform/Objects.h"

#include <ranges>

namespace hpdl {
namespace {

constexpr Int hugePage = memory::hugePageSize;
constexpr int manyFaults = 8;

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

/// Whether the word looks like a pointer into a heap block, or to the executable's code or virtual tables.
bool isPointer(std::uintptr_t word) {
  static const platform::LoadedObject executable = platform::loadedObjects().front();
  const auto *address = reinterpret_cast<const std::byte *>(word);
  return (word >= executable.start && word < std::max(executable.sealed.end, executable.writable.start)) ||
         (memory::isInHeap(address) && memory::findExtent(address));
}

/// The program may have stored pointers among its input, and those must stay current everywhere. One into a
/// library shows by differing between ranks.
bool isPlainData(Communicator &comm, const void *start, std::size_t size) {
  std::array<std::uint64_t, 2> mine{};
  auto &[sum, pointers] = mine;
  for (const std::uint64_t word : std::span(static_cast<const std::uint64_t *>(start), size / sizeof sum)) {
    sum += word;
    if (word - 1 < platform::freshPagesEnd && pointers == 0) pointers = isPointer(word);
  }
  return comm.allHave(mine) && pointers == 0;
}

void spreadHugePage(Program &program, Array &array, Run bytes) {
  // Replicated code has gone through it before, as through a buffer that is used for one file after another.
  if (array.faults.length > manyFaults) return;
  State state = *array.state;
  if (state.layout->pieces().empty()) state.layout = inBlocks(array.block, program.arrays.ranks());
  void *const start = bytesAt(array.block.start + bytes.begin);
  if (state.stale.overlaps(bytes) || !isInBlocks(*state.layout, bytes) ||
      !isPlainData(program.comm, start, bytes.size()))
    return;
  state.stale |= Region(bytes);
  state.dropCopies(Region(bytes));
  const bool isMine = state.layout->mine().overlaps(bytes);
  program.arrays.setState(array, program.arrays.intern(std::move(state)));
  if (!isMine) memory::discard(start, bytes.size());
  program.closing.holdClosed(program.place());
}

bool maySpreadNow() {
  return directivesCount() && memory::canProtect() && program().comm.size() > 1 && runningTimeLoop == nullptr;
}

/// On rank 0: the huge pages of each block that have been filled since the last call, after the block's
/// number. A page counts once the next is resident.
std::string findFilledPages(const std::map<Int, memory::Block> &blocks) {
  static auto &frontiers = *new std::map<Int, Int>;
  std::erase_if(frontiers, [&](const auto &entry) { return !blocks.contains(entry.first); });
  Writer filled;
  for (const auto &[number, block] : blocks) {
    const auto [entry, isNew] = frontiers.try_emplace(number, floorMod(-addressOf(block.start), hugePage));
    const Int begin = entry->second;
    Int &end = entry->second;
    while (end + hugePage < static_cast<Int>(block.size) && memory::isResident(block.start + end + hugePage))
      end += hugePage;
    // What was there at the first look may have nothing to do with the input.
    if (isNew || end == begin) continue;
    filled.put(number);
    filled.put(Run{begin, end});
  }
  return filled.bytes;
}

} // namespace

void hooks::spreadParsedInput() {
  if (!maySpreadNow()) return;
  const RuntimeCall call;
  const auto blocks = memory::table::hugeBlocks();
  call->comm.step({"a large read"});
  const std::string filled = call->comm.fromRoot(call->comm.isRoot() ? findFilledPages(blocks) : "");
  for (Reader in(filled); !in.atEnd();) {
    const auto block = blocks.find(in.get<Int>());
    const auto bytes = in.get<Run>();
    // A construct may have freed it on one rank.
    if (call->comm.unite(block == blocks.end()) != 0) continue;
    Array &array = *call->arrays.find(addressOf(block->second.start));
    for (Int at = bytes.begin; at < bytes.end; at += hugePage)
      spreadHugePage(*call, array, {at, at + hugePage});
  }
}

std::size_t hooks::spread(void *start, std::size_t size) {
  if (!maySpreadNow()) return 0;
  const KeepErrno error;
  const auto extent = memory::findExtent(start);
  if (!extent || (extent->heap && !extent->ownPages) ||
      std::cmp_less(extent->size, memory::table::hugeBlockSize))
    return 0;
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
