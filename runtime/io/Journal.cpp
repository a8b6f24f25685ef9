#include "io/Journal.h"

#include "comm/Packing.h"

#include <algorithm>
#include <cstring>
#include <ctime>
#include <sched.h>

namespace hpdl::io {
namespace {

constexpr std::int64_t exchangeIntervalNs = 50'000'000;
constexpr std::size_t largestLetter = 1 << 20;

template <class T> std::string_view textOf(const T &value) {
  return {reinterpret_cast<const char *>(&value), sizeof value};
}

template <class T> T valueAt(const std::string &bytes, std::size_t offset) {
  HPDL_ASSERT(offset + sizeof(T) <= bytes.size());
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

std::int64_t coarseTime() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

} // namespace

/// `size` bytes follow it. Those of Ask hold the size that is wanted.
struct Journal::Entry {
  enum Kind { Write, Ask, Unread, Move, Close, End, Doubted };
  Kind kind = Write;
  int id = 0;
  off_t offset = here;
  int indicators = 0;
  bool promised = false;
  Doubt doubt = Doubt::None;
  int rank = 0;
  Ending ending = {};
  bool revocable = false;
  Chunk chunk = {};
  std::size_t size = 0;

  bool appends() const { return kind == Write && offset == here; }
};

void Journal::open(bool rootOnly) {
  HPDL_ASSERT(!isOpen());
  const std::int64_t construct = state_.header.construct + 1;
  state_ = {};
  state_.rootOnly = rootOnly;
  state_.opener = std::this_thread::get_id();
  state_.header.construct = construct;
  state_.lastExchange = coarseTime();
  open_ = true;
}

void Journal::beginChunk(std::int64_t first, std::int64_t count) {
  HPDL_ASSERT(first >= state_.chunk.first);
  enterChunk({first, first + count});
}

void Journal::enterChunk(Chunk chunk) {
  if (isLive()) state_.frontier = std::max(state_.frontier, state_.chunk.end);
  if (state_.chunk.end > state_.chunk.first) state_.header.lastDone = state_.chunk;
  state_.chunk = chunk;
  state_.header.progress = chunk.first;
}

void Journal::write(int id, std::string_view bytes, off_t offset, bool promised) {
  const std::scoped_lock lock(mutex_);
  for (std::size_t done = 0; done < bytes.size(); done += largestLetter) {
    add({Entry::Write, id, offset == here ? here : offset + static_cast<off_t>(done), 0, promised},
        bytes.substr(done, largestLetter));
    if (state_.entries.size() >= largestLetter && std::this_thread::get_id() == state_.opener) exchange();
  }
}

void Journal::move(int id, off_t position, int indicators) { add({Entry::Move, id, position, indicators}); }

void Journal::ask(int id, std::size_t size, off_t offset) {
  state_.urgent = true;
  add({Entry::Ask, id, offset}, textOf(std::min(size, largestLetter)));
}

void Journal::unread(int id, std::string_view bytes) { add({Entry::Unread, id}, bytes); }

void Journal::doubt(Doubt doubt) { add({.kind = Entry::Doubted, .doubt = doubt}); }

void Journal::close(int id) { add({Entry::Close, id}); }

void Journal::end(Ending ending, bool revocable) {
  add({.kind = Entry::End, .ending = ending, .revocable = revocable});
}

void Journal::add(Entry entry, std::string_view bytes) {
  const std::scoped_lock lock(mutex_);
  entry.chunk = state_.chunk;
  entry.rank = comm_.rank();
  entry.size = bytes.size();
  if (isLive()) {
    carryOut(entry, bytes);
    return writeBatch();
  }
  state_.needsFinishing = true;
  if (entry.appends() && !state_.entries.empty()) {
    auto last = valueAt<Entry>(state_.entries, state_.lastEntry);
    if (last.appends() && last.id == entry.id && last.promised == entry.promised &&
        last.chunk.first == entry.chunk.first) {
      last.size += bytes.size();
      state_.entries.replace(state_.lastEntry, sizeof last, textOf(last)).append(bytes);
      return;
    }
  }
  state_.lastEntry = state_.entries.size();
  state_.entries.append(textOf(entry)).append(bytes);
}

bool Journal::isDue() const {
  return state_.urgent || coarseTime() - state_.lastExchange >= exchangeIntervalNs;
}

void Journal::exchange() {
  state_.lastExchange = coarseTime();
  if (comm_.isRoot()) state_.sources.resize(comm_.size());
  readLetters();
  if (comm_.isRoot())
    advance();
  else if (!state_.rootOnly)
    sendEntries();
}

void Journal::finish() {
  HPDL_ASSERT(state_.chunk.first == never);
  if (state_.rootOnly) return;
  exchange();
  while (comm_.isRoot() && state_.frontier != never) {
    sched_yield();
    exchange();
  }
}

void Journal::sendEntries() {
  if (state_.entries.empty() && state_.toldProgress == state_.header.progress) return;
  state_.toldProgress = state_.header.progress;
  comm_.post(0, std::string(textOf(state_.header)) + state_.entries, Channel::Journal);
  state_.entries.clear();
}

void Journal::readLetters() {
  while (auto letter = comm_.collect(Channel::Journal)) earlyLetters_.push_back(std::move(*letter));
  earlyLetters_.remove_if([this](const Letter &letter) {
    const auto header = valueAt<Header>(letter.bytes, 0);
    if (header.construct != state_.header.construct) return header.construct < state_.header.construct;
    if (letter.from == 0) {
      state_.header.ending = header.ending;
      state_.header.doubt = header.doubt;
      if (letter.bytes.size() > sizeof header) {
        Reader in(std::string_view(letter.bytes).substr(sizeof header));
        state_.answer = {in.get<off_t>(), in.get<int>(), std::string(in.getBytes())};
      }
    } else {
      state_.sources[letter.from].latest = header;
      state_.sources[letter.from].entries.append(letter.bytes, sizeof header);
    }
    return true;
  });
}

void Journal::advance() {
  state_.sources[0].latest = state_.header;
  state_.sources[0].entries += state_.entries;
  state_.entries.clear();
  for (bool moved = true; moved;) {
    moved = false;
    std::int64_t earliest = never;
    for (Source &source : state_.sources) {
      moved |= advanceThrough(source);
      const bool waiting = source.taken < source.entries.size();
      earliest = std::min(earliest, waiting ? valueAt<Entry>(source.entries, source.taken).chunk.first
                                            : source.latest.progress);
    }
    moved |= earliest > state_.frontier;
    state_.frontier = std::max(state_.frontier, earliest);
  }
  writeBatch();
}

/// Carries out the entries that start at the frontier, and moves the frontier over what this rank has
/// finished.
bool Journal::advanceThrough(Source &source) {
  const std::int64_t before = state_.frontier;
  while (source.taken < source.entries.size()) {
    const auto entry = valueAt<Entry>(source.entries, source.taken);
    if (entry.chunk.first > state_.frontier) break;
    carryOut(entry, std::string_view(source.entries).substr(source.taken + sizeof entry, entry.size));
    source.taken += sizeof entry + entry.size;
    const bool more = source.taken < source.entries.size();
    const std::int64_t next =
        more ? valueAt<Entry>(source.entries, source.taken).chunk.first : source.latest.progress;
    if (next > entry.chunk.first) state_.frontier = std::max(state_.frontier, entry.chunk.end);
  }
  if (source.taken < source.entries.size()) return state_.frontier != before;
  source.entries.clear();
  source.taken = 0;
  if (source.latest.lastDone.first <= state_.frontier)
    state_.frontier = std::max(state_.frontier, source.latest.lastDone.end);
  return state_.frontier != before;
}

/// May leave bytes for writeBatch.
void Journal::carryOut(const Entry &entry, std::string_view bytes) {
  if (state_.header.ending.kind != Ending::None) return;
  if (!entry.appends() || entry.id != state_.batchId || state_.batch.size() >= largestLetter) writeBatch();
  state_.batchId = entry.id;
  switch (entry.kind) {
  case Entry::Write:
    if (!entry.appends()) return writeOut(entry.id, bytes, entry.offset, entry.promised);
    state_.batch += bytes;
    state_.batchIsPromised |= entry.promised;
    break;
  case Entry::Ask:
    reply(entry.rank, target_.answer(entry.id, Reader(bytes).get<std::size_t>(), entry.offset));
    break;
  case Entry::Unread: target_.unread(entry.id, bytes); break;
  case Entry::Doubted: noteDoubt(entry.doubt); break;
  case Entry::Move: target_.move(entry.id, entry.offset, entry.indicators); break;
  case Entry::Close: target_.close(entry.id); break;
  case Entry::End:
    // After a doubt the serial program might never have got here, so no rank may act on it.
    if (doubt() != Doubt::None && entry.revocable) break;
    state_.header.ending = entry.ending;
    state_.needsFinishing = true;
    if (doubt() == Doubt::None) announce();
    break;
  }
}

void Journal::noteDoubt(Doubt found) {
  state_.needsFinishing = true;
  if (doubt() != Doubt::None) return;
  state_.header.doubt = found;
  announce();
}

void Journal::announce() {
  for (int rank = 1; rank < comm_.size(); rank++)
    comm_.post(rank, std::string(textOf(state_.header)), Channel::Journal);
}

void Journal::writeBatch() {
  if (!state_.batch.empty()) writeOut(state_.batchId, state_.batch, here, state_.batchIsPromised);
  state_.batch.clear();
  state_.batchIsPromised = false;
}

void Journal::writeOut(int id, std::string_view bytes, off_t offset, bool promised) {
  if (doubt() == Doubt::None && !target_.write(id, bytes, offset) && promised) noteDoubt(Doubt::FailedWrite);
}

void Journal::reply(int rank, Answer answer) {
  state_.urgent = true;
  if (rank == 0) {
    state_.answer = std::move(answer);
    return;
  }
  Writer out;
  out.put(state_.header);
  out.put(answer.result);
  out.put(answer.error);
  out.putBytes(answer.bytes);
  comm_.post(rank, std::move(out.bytes), Channel::Journal);
}

} // namespace hpdl::io
