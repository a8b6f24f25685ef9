#include "coherence/JoinedRows.h"

#include "evaluate/Scalar.h"
#include "memory/Extents.h"
#include "memory/Pages.h"

#include <set>

namespace hpdl {
namespace {

Run allocationAt(const Array &array, Address address) {
  const auto extent = array.block.slot == 0 ? std::nullopt : memory::findExtent(bytesAt(address));
  return extent ? Run{addressOf(extent->start), addressOf(extent->start) + extent->size}
                : array.block.addresses();
}

/// Adds the heap blocks that these words point into. With `areRows`, only those that could be joined.
void addTargets(Run words, bool areRows, std::vector<memory::Extent> &targets) {
  for (Address at = words.begin + floorMod(-words.begin, pointerSize); at + pointerSize <= words.end;
       at += pointerSize) {
    const std::byte *word = *reinterpret_cast<std::byte *const *>(at);
    if (!memory::isInHeap(word)) continue;
    // One that counts from 1 lies just before its block.
    auto extent = memory::findExtent(word);
    if (!extent) extent = memory::findExtent(word + pointerSize);
    if (extent && (!areRows || extent->slot > smallestSpread)) targets.push_back(*extent);
  }
}

/// Those of these tables, in order and each once.
std::vector<memory::Extent> targetsOf(Arrays &arrays, const std::vector<Run> &tables, bool areRows) {
  constexpr Int mostBytes = Int{1} << 27, sampleBytes = 1024;
  std::vector<memory::Extent> targets;
  for (Int bytes = 0; const Run table : tables) {
    bytes += table.size();
    if (bytes > mostBytes) return {};
    if (Array *array = arrays.recorded(table.begin)) array->unprotect();
    // A long table of small records is not worth reading.
    const Run start =
        table & Run{table.begin, table.begin + sampleBytes - floorMod(table.begin, pointerSize)};
    const std::size_t before = targets.size();
    addTargets(start, areRows, targets);
    if (targets.size() == before) return {};
    addTargets({start.end, table.end}, areRows, targets);
  }
  std::ranges::sort(targets, {}, &memory::Extent::start);
  targets.erase(std::ranges::unique(targets, {}, &memory::Extent::start).begin(), targets.end());
  return targets;
}

/// The block for these rows of one size, if they are many and regularly spaced. It takes in the slots between
/// them, and as many on either side, which may be the rows of a table that was allocated in turn with this
/// one.
std::optional<Block> blockFor(Arrays &arrays, std::span<const memory::Extent> rows) {
  constexpr Int mostSlotsPerRow = 32;
  const Int slot = rows[0].slot;
  if (std::ssize(rows) < manyRows) return std::nullopt;
  std::set<Int> gaps;
  for (std::size_t k = 1; k < rows.size(); ++k) gaps.insert(rows[k].start - rows[k - 1].start - slot);
  Run slots{addressOf(rows.front().start), addressOf(rows.back().start) + slot};
  const auto joinedAt = [&](Address address) {
    const Array *array = arrays.recorded(address);
    return array != nullptr && array->block.slot != 0 ? array : nullptr;
  };
  if (gaps.size() > 3 || slots.size() > mostSlotsPerRow * slot * std::ssize(rows) ||
      (joinedAt(slots.begin) != nullptr && joinedAt(slots.begin) == joinedAt(slots.end - slot)))
    return std::nullopt;

  for (const Address end : {slots.begin, slots.end - slot})
    if (const Array *earlier = joinedAt(end))
      slots = slots.joined({earlier->block.start, earlier->block.addresses().end + 1});
  const auto isAvailable = [&](Address at) {
    return memory::findExtent(bytesAt(at)) && joinedAt(at) == nullptr;
  };
  const Run widest{slots.begin - *gaps.rbegin(), slots.end + *gaps.rbegin()};
  while (slots.begin > widest.begin && isAvailable(slots.begin - slot)) slots.begin -= slot;
  while (slots.end < widest.end && isAvailable(slots.end)) slots.end += slot;
  // The allocator would put something new in a free slot.
  for (Address at = slots.begin; at < slots.end; at += slot)
    if (!memory::findExtent(bytesAt(at))) return std::nullopt;
  // The byte after a block belongs to no other.
  return Block{slots.begin, slots.size() - 1, Storage::Heap, slot};
}

/// Collective. Rows that are spread already are gathered, so there must be few of them.
void join(Arrays &arrays, const Block &block, const observe::Site &site) {
  const std::vector<Array *> members = arrays.recordedIn(block.addresses());
  Int stale = 0;
  State state = State::initial(block);
  std::vector<std::pair<Array *, Region>> wanted;
  for (Array *member : members) {
    if (!std::ranges::all_of(member->state->layout->pieces(), &Piece::inferred) || !member->freedRows.empty())
      return;
    stale += member->state->stale.bytes();
    state.indeterminate |= member->state->indeterminate.shifted(member->block.start - block.start);
    wanted.emplace_back(member, member->state->stale);
  }
  if (stale > std::max(block.size / 8, Int{1} << 20)) return;
  for (Array *member : members) member->unprotect();
  arrays.gather(wanted, site);
  for (Array *member : members) arrays.drop(*member);
  ++arrays.regroupings;
  for (Address at = block.start; at < block.addresses().end; at += block.slot) memory::watch(bytesAt(at));
  arrays.setState(arrays.add(block, false), arrays.intern(std::move(state)));
}

Int slotsIn(const Block &block) { return (block.size + 1) / block.slot; }

} // namespace

void joinRows(Arrays &arrays, const RowTable &table, const observe::Site &site) {
  Array *root = arrays.find(table.root);
  if (root == nullptr || arrays.separationsLeft <= 0) return;
  std::vector<Run> tables{allocationAt(*root, table.root)};
  const Region mark(Run{tables[0].begin + table.depth - 1, tables[0].begin + table.depth});
  if (root->state->surveyed.overlaps(mark.shifted(-root->block.start))) return;

  std::vector<memory::Extent> rows = targetsOf(arrays, tables, table.depth == 1);
  for (int level = 1; level < table.depth; ++level) {
    tables.clear();
    for (const memory::Extent &row : rows)
      tables.push_back({addressOf(row.start), addressOf(row.start) + row.size});
    rows = targetsOf(arrays, tables, level + 1 == table.depth);
  }
  // All ranks must have the same things in the same slots, which they may not in a heap that is out of step.
  std::vector<Block> blocks;
  std::uint64_t hash = 0;
  for (auto first = rows.begin(), last = first; first != rows.end(); first = last) {
    last =
        std::find_if(first, rows.end(), [&](const memory::Extent &row) { return row.slot != first->slot; });
    const auto block = blockFor(arrays, {first, last});
    if (!block) continue;
    blocks.push_back(*block);
    for (const memory::Extent &row : std::span(first, last)) hash = mixHash(hash, addressOf(row.start));
    for (Address at = block->start; at < block->addresses().end; at += block->slot)
      hash = mixHash(hash, at, memory::findExtent(bytesAt(at))->size);
  }
  arrays.comm().step(site.place, table.depth);
  if (arrays.comm().allHave(hash))
    for (const Block &block : blocks) join(arrays, block, site);

  root = arrays.find(table.root);
  State state = *root->state;
  state.surveyed |= mark.shifted(-root->block.start);
  arrays.setState(*root, arrays.intern(std::move(state)));
}

void separateRows(Arrays &arrays, Array &joined, const observe::Site &site) {
  const Block block = joined.block;
  std::vector<Run> freed;
  freed.reserve(joined.freedRows.size());
  for (const Address row : joined.freedRows)
    freed.push_back({row - block.start, row - block.start + block.slot});
  arrays.comm().step(site.place, freed.size());
  const Region live = Region(Run{0, block.size}) - Region(std::move(freed));
  arrays.gather(joined, live, site);
  const Region leftovers = joined.state->indeterminate & live;
  arrays.drop(joined);
  ++arrays.regroupings;
  for (Int at = 0; at < block.size && !leftovers.empty(); at += block.slot) {
    Array *row = leftovers.overlaps(Run{at, at + block.slot}) ? arrays.find(block.start + at) : nullptr;
    if (row == nullptr) continue;
    State state = *row->state;
    state.indeterminate = leftovers.shifted(-at) & Region(Run{0, row->block.size});
    arrays.setState(*row, arrays.intern(std::move(state)));
  }
}

void freeRow(Arrays &arrays, Array &joined, Address row, bool contentsMatter) {
  joined.freedRows.push_back(row);
  const Int count = std::ssize(joined.freedRows), all = slotsIn(joined.block);
  if (count == all && !contentsMatter)
    arrays.drop(joined);
  else if (count == all - all / 4)
    arrays.mostlyFreed.push_back(joined.block);
}

void separateFreedRows(Arrays &arrays, const observe::Site &site) {
  for (const Block &block : std::exchange(arrays.mostlyFreed, {}))
    if (Array *array = arrays.recorded(block.start); array != nullptr && array->block == block)
      separateRows(arrays, *array, site);
}

} // namespace hpdl
