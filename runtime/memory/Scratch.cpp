#include "memory/Scratch.h"

#include "base/BufferSource.h"
#include "base/Context.h"
#include "base/Failure.h"
#include "evaluate/Memory.h"
#include "memory/Abilities.h"
#include "memory/Heaps.h"
#include "memory/Pages.h"
#include "memory/ScratchFile.h"
#include "platform/Interpose.h"
#include "platform/Objects.h"

#include <condition_variable>
#include <csignal>
#include <cstring>
#include <deque>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <thread>
#include <unistd.h>

namespace hpdl::memory::scratch {
namespace {

/// MADV_POPULATE_READ, which old headers lack.
constexpr int populate = 22;
constexpr Run everything{0, Int{1} << 62};

/// A thread that waits for the disk in the program's place.
class Worker {
public:
  Worker() {
    startOwnThread([this] {
      for (std::unique_lock lock(mutex_);; changed_.notify_all()) {
        changed_.wait(lock, [&] { return !tasks_.empty(); });
        const std::function<void()> &task = tasks_.front();
        lock.unlock();
        task();
        lock.lock();
        tasks_.pop_front();
      }
    });
  }

  void add(std::function<void()> task) {
    const std::scoped_lock lock(mutex_);
    tasks_.push_back(std::move(task));
    changed_.notify_all();
  }
  bool isIdle() {
    const std::scoped_lock lock(mutex_);
    return tasks_.empty();
  }
  void finish() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return tasks_.empty(); });
  }

private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
};

ScratchFile *file = nullptr;
/// A child that `fork` has made has neither.
Worker *reader = nullptr, *writer = nullptr;
int statistics = -1;
bool usesPageCache = true;
struct sigaction outerBusAction;

class Call {
  KeepErrno error_;
  ContextScope scope_{Context::Runtime};
};

std::string settingOf(const char *name) {
  const char *value = std::getenv(name);
  return value == nullptr ? "" : value;
}

Int readLimit() {
  const std::string text = settingOf("HPDL_MEMORY");
  char *unit = nullptr;
  const double number = std::strtod(text.c_str(), &unit);
  const std::size_t power = std::string_view("KMGT").find(static_cast<char>(std::toupper(*unit)));
  const double bytes = power > 3 ? 0 : number * static_cast<double>(Int{1} << 10 * (power + 1));
  if (!(bytes >= 1 << 20 && bytes < 1e18) || unit[1] != '\0')
    fail({}, "HPDL_MEMORY is '" + text + "'; it must be a size such as 512M or 4G, and at least 1M");
  return static_cast<Int>(bytes);
}

/// UCX replaces madvise, and takes each call for the end of the pages' contents.
bool advise(Run addresses, int advice) {
  const Int page = pageSize(), begin = addresses.begin / page * page;
  return platform::systemCall(SYS_madvise, begin, addresses.end - begin, advice) == 0;
}

/// The changes stay in the page cache.
void takeOut(Run addresses) {
  file->forEachPart(addresses, [](Run part, Int offset) {
    if (offset >= 0) advise(part, MADV_DONTNEED);
  });
}

/// A size of 0 reaches to the end.
void sync(Int offset, Int size, unsigned flags) {
  if (sync_file_range(file->fd(), offset, size, flags) != 0 &&
      (errno == ENOSPC || errno == EIO || errno == EDQUOT))
    file->failed(std::strerror(errno));
}

/// The page cache keeps only what is mapped.
void evict(Int offset, Int size) {
  sync(offset, size, SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER);
  posix_fadvise(file->fd(), offset, size, POSIX_FADV_DONTNEED);
}

/// Those of all files, with the program's code.
Int residentBytes() {
  char text[128] = "";
  long pages = 0;
  if (pread(statistics, text, sizeof text - 1, 0) > 0) std::sscanf(text, "%*d %*d %ld", &pages);
  return pages * static_cast<Int>(pageSize());
}

/// Nothing tells which pages have been used lately. So all are taken out, and those in use come straight back
/// from the page cache. The margin is for what the program touches before this thread next runs.
void keepLimit() {
  for (Int others = residentBytes();; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    const Int resident = residentBytes();
    others = std::min(others, resident);
    if (resident - others <= limit() / 4 * 3) continue;
    takeOut(everything);
    others = residentBytes();
    // A write that has failed since the last time shows in either.
    if (writer->isIdle())
      writer->add([] { usesPageCache ? sync(0, 1, SYNC_FILE_RANGE_WAIT_BEFORE) : evict(0, 0); });
  }
}

void onBusError(int number, siginfo_t *info, void * /*stopped*/) {
  if (info->si_code > 0 && holds(info->si_addr)) {
    setContext(Context::Runtime);
    file->failed("the disk is full, or has failed");
  }
  // The instruction runs again.
  HPDL_ORIGINAL(sigaction)(number, &outerBusAction, nullptr);
  if (info->si_code <= 0) raise(number);
}

void moveVariables() {
  const platform::LoadedObject executable = platform::loadedObjects().front();
  const Int page = pageSize();
  const auto first = static_cast<Int>(std::max(executable.writable.start, executable.sealed.end));
  const Run pages{ceilDiv(first, page) * page, static_cast<Int>(executable.writable.end) / page * page};
  if (pages.size() < hugePageSize) return;
  file->map(pages, true);
  advise(pages, MADV_HUGEPAGE);
}

void *takeBuffer(std::size_t size) {
  const Call call;
  size = roundUp(size, hugePageSize);
  void *start = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  back(start, size);
  madvise(start, size, MADV_HUGEPAGE);
  return start;
}

void giveBuffer(void *start, std::size_t size) {
  const Call call;
  forget(start);
  munmap(start, roundUp(size, hugePageSize));
}

} // namespace

bool isWanted() { return !settingOf("HPDL_MEMORY").empty(); }

void open() {
  if (!isWanted()) return;
  const Int bytes = readLimit();
  const std::string folder = settingOf("HPDL_SCRATCH"), cache = settingOf("HPDL_SCRATCH_CACHE");
  if (!cache.empty() && cache != "on" && cache != "off")
    fail({}, "HPDL_SCRATCH_CACHE is '" + cache + "'; it must be 'on' or 'off'");
  usesPageCache = cache != "off";
  // /tmp is often memory itself.
  file = new ScratchFile(folder.empty() ? "/var/tmp" : folder);
  statistics = ::open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  detail::limit = bytes;
  if (hasFixedAddresses()) moveVariables();
  bufferSource = {takeBuffer, giveBuffer};
  pthread_atfork(
      [] {
        const Call call;
        file->beforeFork();
      },
      [] {
        const Call call;
        file->afterFork(false);
      },
      [] {
        const Call call;
        file->afterFork(true);
        reader = writer = nullptr;
      });
}

void start() {
  if (limit() == 0) return;
  struct sigaction action{};
  action.sa_sigaction = onBusError;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  HPDL_ORIGINAL(sigaction)(SIGBUS, &action, &outerBusAction);
  reader = new Worker;
  writer = new Worker;
  startOwnThread(keepLimit);
}

void back(void *start, std::size_t size) {
  if (limit() == 0) return;
  const Call call;
  file->map({addressOf(start), addressOf(start) + static_cast<Int>(size)}, false);
}

void forget(void *start) {
  if (limit() == 0) return;
  const Call call;
  file->unmap(addressOf(start));
}

bool holds(const void *address) {
  bool found = false;
  if (limit() != 0)
    file->forEachPart({addressOf(address), addressOf(address) + 1},
                      [&](Run, Int offset) { found = offset >= 0; });
  return found;
}

void clear(Run addresses, const Rest &rest) {
  if (limit() == 0) return rest(addresses);
  const Call call;
  file->forEachPart(
      addresses, [&](Run part, Int offset) { offset < 0 ? rest(part) : file->clear(offset, part.size()); });
}

void write(Run addresses, const void *from, const Rest &rest) {
  if (limit() == 0) return rest(addresses);
  const Call call;
  file->forEachPart(addresses, [&](Run part, Int offset) {
    if (offset < 0) return rest(part);
    file->write(file->fd(), static_cast<const char *>(from) + (part.begin - addresses.begin), part.size(),
                offset);
  });
}

void reserve(Run addresses) {
  if (limit() == 0) return;
  const Call call;
  file->forEachPart(addresses, [](Run part, Int offset) {
    if (offset >= 0 && fallocate(file->fd(), 0, offset, part.size()) != 0 &&
        (errno == ENOSPC || errno == EDQUOT))
      file->failed(std::strerror(errno));
  });
}

void readAhead(const Region &addresses) {
  if (reader == nullptr) return;
  const Call call;
  // A reader that fell behind would bring back what is done with.
  reader->finish();
  reader->add([runs = addresses.runs(hugePageSize / 8)] {
    for (const Run run : runs)
      if (!advise(run, populate) && errno == EINVAL) advise(run, MADV_WILLNEED);
  });
}

void writeBehind(const Region &addresses) {
  if (writer == nullptr) return;
  const Call call;
  std::vector<Run> parts;
  const std::vector<Run> runs = addresses.runs(hugePageSize / 8);
  // It must not grow under the lock of the file. The kernel writes the rest back in its own time.
  parts.reserve(2 * runs.size() + 64);
  for (const Run run : runs) {
    takeOut(run);
    file->forEachPart(run, [&](Run part, Int offset) {
      if (offset >= 0 && parts.size() < parts.capacity()) parts.push_back({offset, offset + part.size()});
    });
  }
  // Without the page cache, what is on its way to the disk is all the slack that there is.
  if (!usesPageCache) writer->finish();
  if (!writer->isIdle()) return;
  writer->add([parts = Region(std::move(parts)).runs()] {
    for (const Run part : parts) sync(part.begin, part.size(), SYNC_FILE_RANGE_WRITE);
    if (usesPageCache) return;
    // The page cache drops only whole huge pages, and the one before these was still in use last time.
    for (const Run part : parts) {
      const Int begin = part.begin / hugePageSize * hugePageSize;
      evict(begin, part.end - begin);
    }
  });
}

void beginPass() {
  if (writer == nullptr) return;
  const Call call;
  takeOut(everything);
  if (!usesPageCache) evict(0, 0);
}

} // namespace hpdl::memory::scratch
