#include "memory/LargeBlocks.h"

#include "base/Context.h"
#include "base/Failure.h"
#include "memory/PageSupply.h"
#include "memory/Pages.h"

#include <atomic>
#include <cstring>
#include <map>
#include <mutex>
#include <pthread.h>
#include <sys/mman.h>

namespace hpdl::memory::large {
namespace {

struct Entry {
  Block block;
  PageRun pages;
  bool mayBeProtected = false;
};
using Entries = std::map<const void *, Entry, std::greater<>>;

std::mutex mutex;
/// Null until the first block, and never destroyed: the program frees memory until its very end.
std::atomic<Entries *> entries;
/// The record's own nodes pass through free(), which asks whether they are large blocks.
[[gnu::tls_model("initial-exec")]] thread_local bool locked = false;

class Lock {
public:
  Lock() { locked = true; }
  ~Lock() { locked = false; }

private:
  ContextScope untracked_{Context::Runtime};
  std::lock_guard<std::mutex> guard_{mutex};
};

void insert(const Entry &entry) {
  if (!entries) {
    entries = new Entries;
    pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });
  }
  entries.load()->emplace(entry.block.start, entry);
}

Entry *find(const void *address) {
  if (!entries) return nullptr;
  const auto below = entries.load()->lower_bound(address);
  if (below == entries.load()->end()) return nullptr;
  Entry &entry = below->second;
  return address < entry.block.start + entry.block.size ? &entry : nullptr;
}

Entry &entryOf(const void *start) {
  Entry *entry = find(start);
  HPDL_ASSERT(entry != nullptr && entry->block.start == start);
  return *entry;
}

void dropProtection(Entry &entry) {
  if (entry.mayBeProtected)
    mprotect(entry.pages.begin, entry.pages.end - entry.pages.begin, PROT_READ | PROT_WRITE);
  entry.mayBeProtected = false;
}

} // namespace

void *allocate(std::size_t size, std::size_t capacity, std::size_t alignment) {
  const Lock lock;
  // One byte more, so that a pointer to the end of this block is not the start of the next.
  const PageRun pages = takePages(capacity + 1, alignment);
  if (pages.start) insert({{pages.start, size}, pages});
  return pages.start;
}

void add(void *start, std::size_t size) {
  const Lock lock;
  insert({{static_cast<std::byte *>(start), size}, {}});
}

void remove(const void *start) {
  const Lock lock;
  Entry &entry = entryOf(start);
  dropProtection(entry);
  if (entry.pages.start) returnPages(entry.pages);
  entries.load()->erase(start);
}

bool resize(const void *start, std::size_t size) {
  const Lock lock;
  Entry &entry = entryOf(start);
  dropProtection(entry);
  const std::size_t room = entry.pages.end - entry.pages.start;
  if (size < largeSize || size >= room || size < room / 2) return false;
  if (size > entry.block.size) std::memset(entry.block.start + entry.block.size, 0, size - entry.block.size);
  entry.block = {entry.block.start, size};
  return true;
}

void watch(const void *start) {
  const Lock lock;
  if (Entry *entry = find(start)) entry->block.watched = true;
}

std::optional<Block> holding(const void *address) {
  if (!entries || locked) return std::nullopt;
  const Lock lock;
  const Entry *entry = find(address);
  return entry ? std::optional(entry->block) : std::nullopt;
}

std::span<std::byte> withPadding(std::span<std::byte> pages) {
  const Lock lock;
  std::byte *begin = pages.data(), *end = begin + pages.size();
  Entry *entry = find(begin);
  if (!entry || !entry->pages.start) return pages;
  entry->mayBeProtected = true;
  if (begin == entry->block.start) begin = entry->pages.begin;
  if (end >= entry->block.start + entry->block.size && end < entry->pages.end) end = entry->pages.end;
  return {begin, end};
}

} // namespace hpdl::memory::large
