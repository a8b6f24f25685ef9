#include "memory/BlockTable.h"

#include "base/Context.h"
#include "base/Failure.h"
#include "memory/Pages.h"
#include "memory/Zeros.h"

#include <atomic>
#include <cstring>
#include <map>
#include <mutex>
#include <pthread.h>
#include <sys/mman.h>
#include <utility>

namespace hpdl::memory::table {
namespace {

/// Starts are kept with their bits flipped, so that a leak checker does not take them for the program's
/// pointers. That also sorts them from the highest down.
using Key = std::uintptr_t;
Key keyOf(const void *address) { return ~reinterpret_cast<std::uintptr_t>(address); }

struct Entry {
  Key key;
  std::size_t size;
  /// Null for another allocator's block.
  PageRun pages = {};
  bool watched = false, mayBeProtected = false, isHidden = false;

  std::byte *start() const { return reinterpret_cast<std::byte *>(~key); }
  Block block() const { return {start(), size, pages.start ? Block::Pages : Block::OtherAllocator, watched}; }
};
using Entries = std::map<Key, Entry>;

std::mutex mutex;
/// Null until the first block, and never destroyed: the program frees memory until its very end.
std::atomic<Entries *> entries;
/// The record's own nodes pass through free(), which asks whether they are in the table.
[[gnu::tls_model("initial-exec")]] thread_local bool locked = false;

class Lock {
public:
  Lock() { locked = true; }
  ~Lock() { locked = false; }

private:
  ContextScope untracked_{Context::Runtime};
  std::lock_guard<std::mutex> guard_{mutex};
};

/// By the address of the block that had them.
std::map<const void *, PageRun> &retiredPages() {
  static auto *const runs = new std::map<const void *, PageRun>;
  return *runs;
}

/// The numbers that hugeBlocks gives.
std::map<Key, std::int64_t> &hugeNumbers() {
  static auto *const numbers = new std::map<Key, std::int64_t>;
  return *numbers;
}

void insert(const Entry &entry) {
  if (!entries) {
    entries = new Entries;
    pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });
  }
  entries.load()->emplace(entry.key, entry);
}

Entry *find(const void *address) {
  if (!entries) return nullptr;
  const auto below = entries.load()->lower_bound(keyOf(address));
  if (below == entries.load()->end()) return nullptr;
  Entry &entry = below->second;
  return address == entry.start() || address < entry.start() + entry.size ? &entry : nullptr;
}

Entry &entryOf(const void *start) {
  Entry *entry = find(start);
  HPDL_ASSERT(entry != nullptr && entry->start() == start);
  return *entry;
}

/// The nodes of a map or a list all have one size, and must leave some for the others.
constexpr int mostLone = 65536, mostLoneOfOneSize = 16384;
int allLone = 0, loneBySize[largeSize];

void countLone(std::size_t size, int change) {
  if (size == 0) return;
  allLone += change;
  loneBySize[size] += change;
}

void giveBack(const PageRun &pages) {
  countLone(pages.loneSize, -1);
  returnPages(pages);
}

void dropProtection(Entry &entry) {
  if (entry.size >= smallestFill) stopFollowingFill();
  if (entry.mayBeProtected)
    mprotect(entry.pages.begin, entry.pages.end - entry.pages.begin, PROT_READ | PROT_WRITE);
  entry.mayBeProtected = false;
}

} // namespace

void *allocate(Heap heap, std::size_t size, std::size_t capacity, std::size_t alignment) {
  const Lock lock;
  // One byte more, so that a pointer to the end of this block is not the start of the next.
  const PageRun pages = takePages(heap, capacity + 1, alignment);
  if (pages.start) insert({keyOf(pages.start), size, pages});
  static std::int64_t count = 0;
  if (heap == Heap::Program && size >= hugeBlockSize) {
    ++count;
    if (pages.start) hugeNumbers()[keyOf(pages.start)] = count;
  }
  return pages.start;
}

void *allocateLone(std::size_t size) {
  const Lock lock;
  if (allLone >= mostLone || loneBySize[size] >= mostLoneOfOneSize) return nullptr;
  PageRun pages = takePages(heapOf(&allLone), size + 1, pageSize());
  if (!pages.start) return nullptr;
  countLone(pages.loneSize = size, 1);
  insert({keyOf(pages.start), size, pages});
  return pages.start;
}

void add(void *start, std::size_t size, const PageRun &pages) {
  const Lock lock;
  if (!mayStartAt(start)) anyAdded = true;
  insert({keyOf(start), size, pages});
}

void remove(const void *start, Disposal disposal) {
  const Lock lock;
  Entry &entry = entryOf(start);
  dropProtection(entry);
  if (entry.pages.start && disposal == Disposal::Reuse) {
    giveBack(entry.pages);
  } else if (entry.pages.start) {
    discard(entry.pages.begin, entry.pages.end - entry.pages.begin);
    retiredPages().emplace(start, entry.pages);
  }
  hugeNumbers().erase(keyOf(start));
  entries.load()->erase(keyOf(start));
}

void forget(const void *start) {
  const Lock lock;
  hugeNumbers().erase(keyOf(start));
  entries.load()->erase(keyOf(start));
}

void reuseIfRetired(const void *start) {
  const Lock lock;
  if (const auto run = retiredPages().extract(start)) giveBack(run.mapped());
}

bool resize(const void *start, std::size_t size) {
  const Lock lock;
  Entry &entry = entryOf(start);
  dropProtection(entry);
  const std::size_t room = entry.pages.end - entry.pages.start;
  if (size < largeSize || size >= room || size < room / 2) return false;
  if (size > entry.size) std::memset(entry.start() + entry.size, 0, size - entry.size);
  entry.size = size;
  entry.watched = false;
  return true;
}

void watch(const void *start) {
  const Lock lock;
  if (Entry *entry = find(start)) entry->watched = true;
}

void hide(const void *start, bool isHidden) {
  const Lock lock;
  Entry &entry = entryOf(start);
  entry.isHidden = isHidden;
  countLone(std::exchange(entry.pages.loneSize, 0), -1);
}

bool isHidden(const void *address) {
  if (!entries || locked) return false;
  const Lock lock;
  const Entry *entry = find(address);
  return entry && entry->isHidden;
}

std::optional<Block> holding(const void *address) {
  if (!entries || locked) return std::nullopt;
  const Lock lock;
  const Entry *entry = find(address);
  return entry && !entry->isHidden ? std::optional(entry->block()) : std::nullopt;
}

std::optional<Block> near(const void *address, std::size_t radius) {
  if (!entries) return std::nullopt;
  const Lock lock;
  const auto *at = static_cast<const std::byte *>(address);
  const auto below = entries.load()->lower_bound(keyOf(at + radius));
  if (below == entries.load()->end() || below->second.isHidden ||
      below->second.start() + below->second.size + radius <= at)
    return std::nullopt;
  return below->second.block();
}

std::optional<Block> startingAt(const void *start) {
  const std::optional<Block> block = holding(start);
  return block && block->start == start ? block : std::nullopt;
}

std::map<std::int64_t, Block> hugeBlocks() {
  const Lock lock;
  std::map<std::int64_t, Block> blocks;
  for (const auto &[key, number] : hugeNumbers())
    if (const Entry &entry = entries.load()->at(key); !entry.isHidden) blocks.emplace(number, entry.block());
  return blocks;
}

std::span<std::byte> withPadding(std::span<std::byte> pages) {
  const Lock lock;
  std::byte *begin = pages.data(), *end = begin + pages.size();
  Entry *entry = find(begin);
  if (!entry || !entry->pages.start) return pages;
  entry->mayBeProtected = true;
  if (begin == entry->start()) begin = entry->pages.begin;
  if (end >= entry->start() + entry->size && end < entry->pages.end) end = entry->pages.end;
  return {begin, end};
}

} // namespace hpdl::memory::table
