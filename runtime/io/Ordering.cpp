#include "io/Ordering.h"

#include "hpdl/runtime.h"
#include "io/CoveredCall.h"
#include "io/Descriptors.h"
#include "io/Exits.h"
#include "io/FileChanges.h"
#include "io/HiddenState.h"
#include "io/OpenedFiles.h"
#include "io/Stream.h"
#include "io/Ticks.h"

#include <chrono>
#include <cstdio>
#include <thread>
#include <unistd.h>
#include <utility>

namespace hpdl::io {
namespace {

/// How long rank 0 waits for ranks to notice that the program has ended.
constexpr std::chrono::seconds patience{5};

Place place;
[[gnu::init_priority(101)]] FileChanges changes;
std::vector<Stream> streams;
/// The thread that may call MPI: the first, or one that is ending the program.
std::thread::id mpiThread;
/// This rank has run its last iteration and waits for the others.
bool concluding = false;
bool iterates = false;
void (*endingTask)(Ending) = nullptr;
std::chrono::steady_clock::time_point endingHeard;

/// What rank 0 tells the others at the end. `changeCount` FileChanges follow.
struct Outcome {
  Ending ending;
  int changeCount = 0;
};

/// The program has not asked for this flush, so it hears of a failure later.
void flush(Stream &stream, Context as) {
  if (!stream.hasOutput()) return;
  ContextScope scope(as);
  int earlier = std::exchange(descriptor(stream.fd()).lateError, 0);
  descriptor(stream.fd()).lateError = stream.flush() ? earlier : errno;
  if (descriptor(stream.fd()).lateError) stream.empty();
}

/// Hands the input that a stream has buffered back to its descriptor.
void returnInput(Stream &stream, Role as) {
  std::string input = stream.input();
  if (!descriptor(stream.fd()).seekable)
    giveBack(stream.fd(), input);
  else if (!input.empty())
    seekIn({"a seek in a stream", as}, stream.fd(), -static_cast<off_t>(input.size()), SEEK_CUR);
  stream.empty();
}

int indicatorsOf(int fd) {
  int indicators = 0;
  for (const Stream &stream : streams)
    if (stream.fd() == fd && stream.isOpen()) indicators |= stream.indicators();
  return indicators;
}

/// Puts into the journal what the chunk has left in buffers and positions.
void endChunk() {
  for (Stream &stream : streams) {
    if (!stream.isOpen()) continue;
    flush(stream, Context::Apart);
    Descriptor &file = descriptor(stream.fd());
    if (!stream.inputMoved() && !file.positioned) continue;
    if (!file.seekable) requireReal(stream.fd());
    returnInput(stream, Role::Apart);
    file.positioned = true;
  }
  for (auto [id, fd] : knownDescriptors())
    if (std::exchange(descriptor(fd).positioned, false))
      journal().move(id, descriptor(fd).position, indicatorsOf(fd));
}

/// On rank 0.
std::vector<FileChange> fileChanges() {
  for (auto [id, fd] : knownDescriptors()) {
    const Descriptor &file = descriptor(fd);
    if (file.kind != Descriptor::Shared || (!file.advanced && !changes.byId.contains(id))) continue;
    FileChange &change = changes.of(id);
    if (!change.moved) change.indicators = indicatorsOf(fd);
    if (file.lateError) change.indicators |= Stream::errorIndicator;
    change.lateError = file.lateError;
    change.position = file.seekable ? lseek(fd, 0, SEEK_CUR) : 0;
  }
  std::vector<FileChange> list;
  list.reserve(changes.byId.size());
  for (auto &[id, change] : changes.byId) list.push_back(change);
  return list;
}

void apply(const FileChange &change) {
  const int fd = numberOf(change.id);
  if (fd < 0) return;
  Descriptor &file = descriptor(fd);
  if (change.closed) file.kind = Descriptor::Abandoned;
  file.lateError = change.lateError;
  file.position = change.position;
  for (Stream &stream : streams) {
    if (stream.fd() != fd || !stream.isOpen()) continue;
    if (change.moved) stream.empty();
    stream.setIndicators(change.indicators);
  }
}

/// What the ranks have to settle at the end.
enum Events : std::uint8_t { InJournal = 1, InOpenedFiles = 2 };

bool needsFinishing() { return journal().needsFinishing() || !changes.byId.empty(); }

Ending shareOutcome(std::uint64_t events) {
  journal().finish();
  makeProgress();
  if (events & InOpenedFiles) opened::settle(journal().ending());
  Outcome outcome;
  std::vector<FileChange> list;
  if (isRoot()) {
    list = fileChanges();
    outcome = {journal().ending(), static_cast<int>(list.size())};
  }
  share(bytesOf(&outcome));
  list.resize(outcome.changeCount);
  share(std::as_writable_bytes(std::span(list)));
  for (const FileChange &change : list) apply(change);
  if (journal().isRootOnly()) shareHiddenState();
  return outcome.ending;
}

/// Collective, though a rank may come here from the middle of an iteration.
void conclude() {
  concluding = true;
  journal().endChunks();
  if (needsFinishing()) journal().exchange();
  endingIsRecorded();
  makeProgress();
  const std::uint64_t mine = (needsFinishing() ? InJournal : 0) | (opened::anyWrites() ? InOpenedFiles : 0);
  const std::uint64_t events = journal().isRootOnly() ? std::uint64_t{InJournal} : communicator().unite(mine);
  const Ending ending = events ? shareOutcome(events) : Ending();
  if (ending.kind == Ending::Signal) carryOutEnding(ending);

  communicator().setIdleTask(nullptr);
  journal().shut();
  opened::shut();
  for (Stream &stream : streams)
    if (stream.isOpen() && !stream.hasInput()) stream.empty();
  for (auto [id, fd] : knownDescriptors()) descriptor(fd).advanced = descriptor(fd).positioned = false;
  if (ending.kind == Ending::None) return;

  setContext(Context::Replicated);
  hpdl_close();
  carryOutEnding(ending);
}

/// Leaves an iteration whose output no longer matters.
[[noreturn]] void stopIterating() {
  for (Stream &stream : streams)
    if (stream.isOpen() && stream.hasOutput()) stream.empty();
  conclude();
  fail(constructPlace(), "the program went on after an iteration had ended it");
}

void makeProgressIfDue() { makeProgress(); }

} // namespace

Journal &journal() {
  static Journal *const instance = [] {
    const ContextScope scope(Context::Runtime);
    return new Journal(communicator(), changes);
  }();
  return *instance;
}

bool inConstruct() { return journal().isOpen(); }

Place constructPlace() { return inConstruct() ? place : Place(); }

void writeInOrder(int fd, std::string_view bytes, off_t offset) {
  const KeepErrno error;
  journal().write(descriptor(fd).id, bytes, offset);
  makeProgress();
}

void closeInOrder(int fd) {
  if (!journal().isRootOnly()) fail(place, "an iteration closes a file that was opened before the loop");
  journal().close(descriptor(fd).id);
}

void makeProgress(bool now) {
  if (!inConstruct()) return;
  KeepErrno error;
  ContextScope scope(Context::Runtime);
  std::scoped_lock lock(journal().mutex());
  if (std::this_thread::get_id() != mpiThread) return;
  if (now || journal().isDue()) journal().exchange();
  Ending ending = journal().ending();
  if (ending.kind == Ending::None) return;
  if (ending.kind == Ending::Signal) carryOutEnding(ending);
  if (!concluding) stopIterating();

  if (endingHeard == decltype(endingHeard)()) endingHeard = std::chrono::steady_clock::now();
  if (!isRoot() || std::chrono::steady_clock::now() - endingHeard < patience) return;
  std::fprintf(stderr, "%s:%d: hpdl: a later iteration cannot be stopped, so exit handlers do not run\n",
               constructPlace().file, constructPlace().line);
  communicator().abort(ending.code);
}

void endInOrder(Ending ending) {
  setContext(Context::Runtime);
  journal().mutex().lock(); // For good: the iteration's other threads must not write any more.
  // Rank 0 must hear of this ending before a flush can bring news of another.
  mpiThread = {};
  if (ending.kind == Ending::Exit) endChunk();
  journal().end(ending);
  mpiThread = std::this_thread::get_id();
  if (endingTask) endingTask(ending);
  stopIterating();
}

void setEndingTask(void (*task)(Ending)) { endingTask = task; }

void abandonConstruct() {
  journal().mutex().lock();
  endChunk();
  stopIterating();
}

void flushAllStreams() {
  std::vector<Stream> all;
  Stream::findAll(all);
  for (Stream &stream : all)
    if (stream.hasOutput()) stream.flush();
}

void beginEffects(Place where, Runners runners) {
  KeepErrno error;
  const bool single = runners == Runners::Root;
  iterates = runners == Runners::Iterations;
  streams.clear();
  Stream::findAll(streams);
  for (Stream &stream : streams) {
    flush(stream, Context::Replicated);
    // Otherwise its first write would seek back, and so ignore what earlier iterations wrote.
    if (stream.writable() && stream.hasInput() && descriptor(stream.fd()).seekable)
      returnInput(stream, Role::Replicated);
  }
  mpiThread = std::this_thread::get_id();
  concluding = false;
  endingHeard = {};
  endingTask = nullptr;
  place = where;
  changes.byId.clear();
  journal().open(single);
  communicator().setIdleTask(makeProgressIfDue);
  if (!single) startTicks();
}

void beginChunk(std::int64_t first, std::int64_t count) {
  KeepErrno error;
  std::scoped_lock lock(journal().mutex());
  endChunk();
  journal().beginChunk(first, count);
  if (iterates) opened::beginChunk(first);
  if (journal().isDue()) makeProgress();
}

void endEffects() {
  KeepErrno error;
  std::scoped_lock lock(journal().mutex());
  endChunk();
  conclude();
}

} // namespace hpdl::io
