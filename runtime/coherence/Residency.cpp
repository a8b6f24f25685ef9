#include "coherence/Residency.h"

#include "memory/Pages.h"

namespace hpdl {
namespace {

constexpr Int hugePage = memory::hugePageSize;

bool isLarge(const Array &array) {
  return array.ownPages && array.block.storage == Storage::Heap && array.block.size >= 2 * hugePage;
}

/// The offsets of the whole pages of this size in a run.
Run pagesIn(const Block &block, Run run, Int page) {
  return {run.begin + floorMod(-block.start - run.begin, page),
          run.end - floorMod(block.start + run.end, page)};
}

} // namespace

void choosePageSize(const Array &array, const State &next) {
  if (!isLarge(array)) return;
  const State &now = *array.state;
  const Region arriving = (next.layout->mine() | next.have) - now.layout->mine() - now.have;
  const Int runs = std::ssize(arriving.runs(memory::pageSize())), bytes = arriving.bytes();
  if (runs <= 4 || bytes / runs >= 4 * hugePage) return;
  // An array that is split one way and then the other gains enough from huge pages to pay for twice the
  // memory.
  const bool splitAgain = !now.layout->pieces().empty() && now.layout->mine() != next.layout->mine();
  if (splitAgain && 5 * bytes > 2 * arriving.hull().size()) return;
  memory::useHugePages(bytesAt(array.block.start), array.block.size, false);
}

void choosePageSize(Arrays &arrays, const Transfers &transfers) {
  for (const auto &[peer, parts] : transfers.receives)
    for (const Part &part : parts) {
      const Array *array = arrays.recorded(part.start);
      const Run halo = part.region.hull();
      if (array == nullptr || !isLarge(*array) || halo.size() > hugePage / 8) continue;
      const Run pages =
          pagesIn(array->block, {halo.begin - hugePage + 1, halo.end + hugePage - 1}, hugePage) &
          Run{0, ceilDiv(array->block.size, memory::pageSize()) * memory::pageSize()};
      if (array->state->layout->mine().overlaps(pages)) continue;
      memory::useHugePages(bytesAt(part.start + pages.begin), pages.size(), false);
    }
}

Region takeSparePages(Array &array, const State &next) {
  if (!isLarge(array)) return {};
  const Region spare = next.stale - array.state->stale - array.released - next.layout->mine() - next.have;
  if (spare.bytes() < memory::pageSize()) return {};
  array.released |= spare;
  // A run that is shorter than a page holds none.
  const Region hull(spare.hull()), wide = hull - Region((hull - spare).runs(memory::pageSize()));
  Region pages;
  for (Run run : wide.runs())
    pages.append(pagesIn(array.block, run, run.size() >= 2 * hugePage ? hugePage : memory::pageSize()));
  return pages;
}

void releasePages(const Array &array, const Region &pages) {
  for (Run run : pages.runs()) memory::discard(bytesAt(array.block.start + run.begin), run.size());
}

} // namespace hpdl
