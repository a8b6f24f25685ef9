#include "io/Journal.h"

#include "io/Calls.h"
#include "io/Descriptors.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <ctime>
#include <limits>
#include <list>
#include <sched.h>
#include <unistd.h>

namespace hpdl::serial::journal {
namespace {

constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t exchangeIntervalNs = 50'000'000;
constexpr std::size_t largestLetter = 1 << 20;

struct Chunk {
  std::int64_t first = 0, end = 0;
};

/// `size` bytes follow it.
struct Entry {
  enum Kind { Write, Move, Close, End };
  Chunk chunk;
  Kind kind = Write;
  int id = 0;
  off_t offset = here;
  std::size_t size = 0;
  int indicators = 0;
  Ending ending;
};

/// Starts a letter. One to rank 0 goes on with entries; one from rank 0 only announces the ending.
struct Header {
  std::int64_t construct = 0;
  /// The sender will write nothing more for chunks that start before this.
  std::int64_t progress = 0;
  Chunk lastDone;
  Ending ending;
};

/// Rank 0's view of one rank.
struct Source {
  Header latest;
  std::string entries;
  std::size_t taken = 0;
};

std::atomic<bool> opened = false;

struct State {
  Place place;
  bool single = false, eventful = false;
  void (*attend)() = nullptr;
  Header header;
  Chunk chunk;
  std::string entries;
  /// Where the last of `entries` starts.
  std::size_t lastEntry = 0;
  std::int64_t lastExchange = 0, toldProgress = 0;

  /// On rank 0: all iterations before this one are done and written.
  std::int64_t frontier = 0;
  std::vector<Source> sources;
  std::map<int, FileChange> changes;
  /// Consecutive entries for one descriptor, so that a cyclic loop does not make a system call for each
  /// iteration.
  std::string batch;
  int batchFd = -1;
} state;

/// From ranks that have already begun a later construct.
std::list<Letter> earlyLetters;

template <class T> std::string_view textOf(const T &value) {
  return {reinterpret_cast<const char *>(&value), sizeof value};
}

template <class T> T valueAt(const std::string &bytes, std::size_t offset) {
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

std::int64_t coarseTime() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

FileChange &changeOf(int id) { return state.changes.try_emplace(id, FileChange{id}).first->second; }

void writeAll(int fd, std::string_view bytes, off_t offset) {
  while (!bytes.empty()) {
    ssize_t count = offset == here ? ::write(fd, bytes.data(), bytes.size())
                                   : pwrite(fd, bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) {
      descriptor(fd).lateError = errno;
      return;
    }
    bytes.remove_prefix(count);
    if (offset != here) offset += count;
  }
}

void writeBatch() {
  writeAll(state.batchFd, state.batch, here);
  state.batch.clear();
}

/// May leave bytes for writeBatch.
void carryOut(const Entry &entry, std::string_view bytes) {
  if (state.header.ending.kind != Ending::None) return;
  bool appends = entry.kind == Entry::Write && entry.offset == here;
  if (!appends || entry.id != descriptor(state.batchFd).id || state.batch.size() >= largestLetter)
    writeBatch();
  if (entry.kind == Entry::End) {
    state.header.ending = entry.ending;
    state.eventful = true;
    for (int rank = 1; rank < communicator().size(); rank++)
      communicator().post(rank, std::string(textOf(state.header)), Channel::Journal);
    return;
  }
  auto known = knownDescriptors().find(entry.id);
  if (known == knownDescriptors().end()) return;
  int fd = known->second;
  state.batchFd = fd;
  if (appends)
    state.batch += bytes;
  else
    writeAll(fd, bytes, entry.offset);
  if (entry.kind == Entry::Write && descriptor(fd).kind == Descriptor::Console) return;
  FileChange &change = changeOf(entry.id);
  change.closed |= entry.kind == Entry::Close;
  if (entry.kind != Entry::Move) return;
  change.moved = true;
  change.indicators = entry.indicators;
  if (descriptor(fd).seekable && entry.offset != here) lseek(fd, entry.offset, SEEK_SET);
}

/// Carries out the entries that start at the frontier, and moves the frontier over what this rank has
/// finished.
bool advanceThrough(Source &source) {
  std::int64_t before = state.frontier;
  while (source.taken < source.entries.size()) {
    auto entry = valueAt<Entry>(source.entries, source.taken);
    if (entry.chunk.first > state.frontier) break;
    carryOut(entry, std::string_view(source.entries).substr(source.taken + sizeof entry, entry.size));
    source.taken += sizeof entry + entry.size;
    bool more = source.taken < source.entries.size();
    std::int64_t next =
        more ? valueAt<Entry>(source.entries, source.taken).chunk.first : source.latest.progress;
    if (next > entry.chunk.first) state.frontier = std::max(state.frontier, entry.chunk.end);
  }
  if (source.taken < source.entries.size()) return state.frontier != before;
  source.entries.clear();
  source.taken = 0;
  if (source.latest.lastDone.first <= state.frontier)
    state.frontier = std::max(state.frontier, source.latest.lastDone.end);
  return state.frontier != before;
}

void advance() {
  state.sources[0].latest = state.header;
  state.sources[0].entries += state.entries;
  state.entries.clear();
  for (bool moved = true; moved;) {
    moved = false;
    std::int64_t earliest = never;
    for (Source &source : state.sources) {
      moved |= advanceThrough(source);
      bool waiting = source.taken < source.entries.size();
      earliest = std::min(earliest, waiting ? valueAt<Entry>(source.entries, source.taken).chunk.first
                                            : source.latest.progress);
    }
    moved |= earliest > state.frontier;
    state.frontier = std::max(state.frontier, earliest);
  }
  writeBatch();
}

void readLetters() {
  while (auto letter = communicator().collect(Channel::Journal)) earlyLetters.push_back(std::move(*letter));
  earlyLetters.remove_if([](const Letter &letter) {
    auto header = valueAt<Header>(letter.bytes, 0);
    if (header.construct != state.header.construct) return header.construct < state.header.construct;
    if (letter.from == 0) {
      state.header.ending = header.ending;
    } else {
      state.sources[letter.from].latest = header;
      state.sources[letter.from].entries.append(letter.bytes, sizeof header);
    }
    return true;
  });
}

void sendEntries() {
  if (state.entries.empty() && state.toldProgress == state.header.progress) return;
  state.toldProgress = state.header.progress;
  communicator().post(0, std::string(textOf(state.header)) + state.entries, Channel::Journal);
  state.entries.clear();
}

void add(Entry entry, std::string_view bytes = {}) {
  std::scoped_lock lock(mutex());
  entry.chunk = state.chunk;
  entry.size = bytes.size();
  if (isLive()) {
    carryOut(entry, bytes);
    return writeBatch();
  }
  state.eventful = true;
  if (entry.kind == Entry::Write && entry.offset == here && !state.entries.empty()) {
    auto last = valueAt<Entry>(state.entries, state.lastEntry);
    if (last.kind == Entry::Write && last.offset == here && last.id == entry.id &&
        last.chunk.first == entry.chunk.first) {
      last.size += bytes.size();
      state.entries.replace(state.lastEntry, sizeof last, textOf(last)).append(bytes);
      return;
    }
  }
  state.lastEntry = state.entries.size();
  state.entries.append(textOf(entry)).append(bytes);
}

Entry entryFor(Entry::Kind kind, int fd, off_t offset = here) {
  Entry entry;
  entry.kind = kind;
  entry.id = descriptor(fd).id;
  entry.offset = offset;
  return entry;
}

void enterChunk(Chunk chunk) {
  if (isLive()) state.frontier = std::max(state.frontier, state.chunk.end);
  if (state.chunk.end > state.chunk.first) state.header.lastDone = state.chunk;
  state.chunk = chunk;
  state.header.progress = chunk.first;
}

} // namespace

std::recursive_mutex &mutex() {
  static std::recursive_mutex instance;
  return instance;
}

void open(Place place, bool single, void (*attend)()) {
  std::int64_t construct = state.header.construct + 1;
  state = {};
  state.place = place;
  state.single = single;
  state.attend = attend;
  state.header.construct = construct;
  state.lastExchange = coarseTime();
  opened = true;
}

bool isOpen() { return opened.load(std::memory_order_relaxed); }
bool isSingle() { return state.single; }
bool isLive() { return isRoot() && state.chunk.first <= state.frontier; }
Place place() { return isOpen() ? state.place : Place{}; }

void beginChunk(std::int64_t first, std::int64_t count) { enterChunk({first, first + count}); }
void endChunks() { enterChunk({never, never}); }

void write(int fd, std::string_view bytes, off_t offset) {
  KeepErrno error;
  std::scoped_lock lock(mutex());
  for (std::size_t done = 0; done < bytes.size(); done += largestLetter) {
    add(entryFor(Entry::Write, fd, offset == here ? here : offset + done), bytes.substr(done, largestLetter));
    if (state.entries.size() >= largestLetter && gettid() == getpid()) exchange();
  }
  state.attend();
}

void move(int fd, off_t position, int indicators) {
  Entry entry = entryFor(Entry::Move, fd, position);
  entry.indicators = indicators;
  add(entry);
}

void close(int fd) {
  if (!state.single) fail(state.place, "an iteration closes a file that was opened before the loop");
  add(entryFor(Entry::Close, fd));
}

void end(Ending ending) {
  Entry entry = entryFor(Entry::End, -1);
  entry.ending = ending;
  add(entry);
}

bool isDue() { return coarseTime() - state.lastExchange >= exchangeIntervalNs; }

void exchange() {
  state.lastExchange = coarseTime();
  if (isRoot()) state.sources.resize(communicator().size());
  readLetters();
  if (isRoot())
    advance();
  else if (!state.single)
    sendEntries();
}

Ending ending() { return state.header.ending; }

bool isEventful() { return state.eventful || !state.changes.empty(); }

void finish() {
  if (state.single) return;
  exchange();
  while (isRoot() && state.frontier != never) {
    sched_yield();
    exchange();
  }
}

std::map<int, FileChange> &changes() { return state.changes; }

void shut() { opened = false; }

} // namespace hpdl::serial::journal
