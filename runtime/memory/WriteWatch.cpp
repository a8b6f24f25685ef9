#include "memory/WriteWatch.h"

#include "memory/BlockTable.h"

#include <mutex>
#include <pthread.h>
#include <sys/mman.h>
#include <vector>

namespace hpdl::memory {
namespace {

/// Recursive, because a signal handler of the program's may make a system call.
std::recursive_mutex mutex;
/// Null until the first watch, and never destroyed.
std::atomic<std::vector<WriteWatch *> *> watches;

} // namespace

WriteWatch::WriteWatch(std::span<std::byte> pages, void (*notify)()) : notify_(notify) {
  if (pages.empty()) return;
  pages_ = table::withPadding(pages);
  const std::lock_guard lock(mutex);
  if (!watches) {
    watches = new std::vector<WriteWatch *>;
    pthread_atfork(nullptr, nullptr, [] { new (&mutex) std::recursive_mutex; });
  }
  watches.load()->push_back(this);
  written_ = mprotect(pages_.data(), pages_.size(), PROT_READ) != 0;
}

WriteWatch::~WriteWatch() {
  if (pages_.empty()) return;
  const std::lock_guard lock(mutex);
  end();
  std::erase(*watches, this);
}

void WriteWatch::end() {
  if (!written_.exchange(true)) mprotect(pages_.data(), pages_.size(), PROT_READ | PROT_WRITE);
}

bool WriteWatch::allowWrites(const void *start, std::size_t size) {
  if (!watches) return false;
  const auto *first = static_cast<const std::byte *>(start);
  const std::lock_guard lock(mutex);
  bool found = false;
  for (WriteWatch *watch : *watches) {
    const std::span<std::byte> pages = watch->pages_;
    if (first < pages.data() ? size <= static_cast<std::size_t>(pages.data() - first)
                             : first >= pages.data() + pages.size())
      continue;
    watch->end();
    if (watch->notify_) watch->notify_();
    found = true;
  }
  return found;
}

} // namespace hpdl::memory
