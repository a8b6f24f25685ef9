#include "io/Ordering.h"

#include "hpdl/runtime.h"
#include "io/CachedFiles.h"
#include "io/Children.h"
#include "io/CoveredCall.h"
#include "io/Descriptors.h"
#include "io/Exits.h"
#include "io/Formats.h"
#include "io/HiddenState.h"
#include "io/OpenedFiles.h"
#include "io/Rollback.h"
#include "io/SharedStreams.h"
#include "io/Signals.h"
#include "io/Stdio.h"
#include "io/Ticks.h"
#include "io/TouchedFiles.h"
#include "platform/Generators.h"
#include "platform/Process.h"
#include "platform/ReturnPoint.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <iostream>
#include <ostream>
#include <thread>
#include <unistd.h>
#include <utility>

namespace hpdl::io {
namespace {

/// How long rank 0 waits for ranks to notice that the program has ended.
constexpr std::chrono::seconds patience{5};
/// How long an iteration may hold up a second run. It is better left by its end, since its destructors run.
constexpr std::chrono::milliseconds grace{500};

Place place;
[[gnu::init_priority(101)]] FileChanges changes;
[[gnu::init_priority(101)]] SharedStreams streams;
[[gnu::init_priority(101)]] Formats formats;
/// The thread that may call MPI: the first, or one that is ending the program.
std::thread::id mpiThread;
/// This rank has run its last iteration and waits for the others.
bool concluding = false;
Runners runners = Runners::Iterations;
bool undoable = false;
std::atomic<bool> rerunRequested = false;
/// On rank 0.
[[gnu::init_priority(101)]] std::string reasonForRerun;
/// At the start of a `single`.
platform::RandomState generators;
void (*endingTask)(Ending) = nullptr;
std::chrono::steady_clock::time_point endingHeard, doubtHeard;
[[gnu::init_priority(101)]] platform::ReturnPoint returnPoint;
bool hasReturnPoint = false;

/// What rank 0 tells the others at the end. `changeCount` FileChanges follow.
struct Outcome {
  Ending ending;
  int changeCount = 0;
  Doubt doubt = Doubt::None;
  bool rerun = false;
};

Outcome lastOutcome;

void passOnRequest() {
  if (rerunRequested.exchange(false)) journal().doubt(Doubt::Requested);
}

bool canReturn() { return hasReturnPoint && platform::isFirstThread() && !platform::isInOpenMpRegion(); }

void endChunk() {
  // What the chunk has buffered is from before the request, like what it has written.
  streams.endChunk();
  collectChildOutput();
  passOnRequest();
  // The chunks after this one have begun with the old format.
  if (runners == Runners::Iterations && formats.anyChanged()) journal().doubt(Doubt::ChangedFormat);
}

/// Collective.
void handOnState() {
  Writer out;
  if (isRoot()) {
    writeHandlers(out);
    formats.write(out);
    writeHiddenState(out);
  }
  const std::string letter = communicator().fromRoot(std::move(out.bytes));
  Reader in(letter);
  readHandlers(in);
  if (isRoot()) return;
  formats.read(in);
  readHiddenState(in);
}

/// Collective. The end of input stays, whichever iteration has met it.
void uniteInputState() {
  const auto state = static_cast<std::ios::iostate>(communicator().unite(std::cin.rdstate()));
  if (!(state & std::cin.exceptions())) std::cin.clear(state);
}

/// On rank 0: why the construct cannot stand. Empty if it can.
std::string objection(const std::string &overwrittenFile) {
  switch (journal().doubt()) {
  case Doubt::FailedWrite: return "a write has failed after an iteration was told that it had worked";
  case Doubt::ChangedFormat:
    return "an iteration leaves a stream in another format; set the format before the loop";
  case Doubt::ConvertedInput:
    return "wide or put-back input cannot be handed to other ranks; read it outside this construct";
  case Doubt::Requested:
    return "this construct has to run again serially, but what it has done cannot be undone";
  case Doubt::None: break;
  }
  if (overwrittenFile.empty()) return "";
  return "iterations on different ranks overwrite each other in " + overwrittenFile +
         "; open it before the loop, or give each iteration its own file";
}

/// What the ranks have to settle at the end.
enum Events : std::uint8_t { InJournal = 1, InOpenedFiles = 2, InCachedFiles = 4, InSettings = 8 };

bool needsFinishing() { return journal().needsFinishing() || !changes.byId.empty(); }

Outcome shareOutcome(std::uint64_t events) {
  journal().finish();
  makeProgress();
  const std::string overwrittenFile = events & InOpenedFiles ? opened::settle(journal().ending()) : "";
  Outcome outcome;
  std::vector<FileChange> list;
  if (isRoot()) {
    if (events & (InOpenedFiles | InCachedFiles)) cached::refreshAll();
    reasonForRerun = objection(overwrittenFile);
    if (!reasonForRerun.empty() && !undoable) fail(place, reasonForRerun);
    list = streams.complete(changes);
    outcome = {journal().ending(), static_cast<int>(list.size()), journal().doubt(), !reasonForRerun.empty()};
  }
  share(bytesOf(&outcome));
  list.resize(outcome.changeCount);
  share(std::as_writable_bytes(std::span(list)));
  for (const FileChange &change : list) streams.apply(change);
  if (events & InSettings) uniteHiddenChanges();
  if (journal().isRootOnly())
    handOnState();
  else if (std::ranges::any_of(list, [](const FileChange &change) {
             return change.moved && numberOf(change.id) == STDIN_FILENO;
           }))
    uniteInputState();
  return outcome;
}

/// Collective, though a rank may come here from the middle of an iteration.
void conclude() {
  concluding = true;
  journal().endChunks();
  if (needsFinishing()) journal().exchange();
  endingIsRecorded();
  makeProgress();
  const std::uint64_t mine = (needsFinishing() ? InJournal : 0) | (opened::anyWrites() ? InOpenedFiles : 0) |
                             (cached::anyDirectWrites() ? InCachedFiles : 0) |
                             (hasHiddenChanges() ? InSettings : 0);
  const std::uint64_t events = journal().isRootOnly() ? std::uint64_t{InJournal} : communicator().unite(mine);
  lastOutcome = events ? shareOutcome(events) : Outcome();
  const Ending ending = lastOutcome.ending;
  if (ending.kind == Ending::Signal) carryOutEnding(ending);

  communicator().setIdleTask(nullptr);
  if (ending.kind != Ending::None && runners == Runners::Iterations) touched::removeLater(ending.rank);
  journal().shut();
  opened::shut();
  streams.end();
  if (ending.kind == Ending::None) return;

  setContext(Context::Replicated);
  hpdl_close();
  carryOutEnding(ending);
}

/// Leaves an iteration whose output no longer matters. The caller has locked the journal.
[[noreturn]] void stopIterating() {
  streams.dropOutput();
  conclude();
  HPDL_ASSERT(lastOutcome.rerun && canReturn());
  forgetCrash();
  journal().mutex().unlock();
  returnPoint.go();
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

bool inLocalBlock() { return runners == Runners::Ranks && inConstruct(); }

Place constructPlace() { return inConstruct() ? place : Place(); }

void writeInOrder(int fd, std::string_view bytes, off_t offset) {
  const KeepErrno error;
  if (!descriptor(fd).flushedByRuntime) passOnRequest();
  journal().write(descriptor(fd).id, bytes, offset, !descriptor(fd).flushedByRuntime);
  makeProgress();
}

Answer askInOrder(int fd, std::size_t size, off_t offset) {
  const std::scoped_lock lock(journal().mutex());
  if (journal().isLive()) return changes.answer(descriptor(fd).id, size, offset);
  // In `local`, and with a proxy's server held, the earlier ones may be waiting for this one.
  if (std::this_thread::get_id() != mpiThread || endingTask != nullptr)
    fail(place, "this code cannot wait for its turn to read standard input or a pipe, or to use a file's "
                "position; do that beforehand, or in a `single`");
  journal().ask(descriptor(fd).id, size, offset);
  std::optional<Answer> answer;
  while (!answer) {
    communicator().waitUntil([&] {
      journal().exchange();
      answer = journal().takeAnswer();
      return answer || journal().ending().kind != Ending::None;
    });
    makeProgress();
  }
  return *answer;
}

void makeProgress(bool now) {
  if (!inConstruct()) return;
  KeepErrno error;
  ContextScope scope(Context::Runtime);
  std::scoped_lock lock(journal().mutex());
  if (std::this_thread::get_id() != mpiThread) return;
  passOnRequest();
  if (now || journal().isDue()) journal().exchange();
  Ending ending = journal().ending();
  if (ending.kind == Ending::None) return;
  if (journal().doubt() != Doubt::None)
    fail(place, "an earlier iteration needs this loop to run again serially, but a later one has exited or "
                "crashed; run on one rank, or remove the directive");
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
  journal().mutex().lock(); // The iteration's other threads must not write any more.
  // Rank 0 must hear of this ending before a flush can bring news of another.
  mpiThread = {};
  if (ending.kind == Ending::Exit) endChunk();
  passOnRequest();
  journal().end(ending, canReturn());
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

bool printsToDescriptor(std::int64_t stream) {
  // A global one that has yet to be constructed has no table of virtual functions.
  if (*reinterpret_cast<const void *const *>(stream) == nullptr) return false;
  std::streambuf *buffer = reinterpret_cast<const std::ostream *>(stream)->rdbuf();
  return buffer != nullptr && platform::isLibrarysFileBuffer(*buffer);
}

bool streamsForbidSharing(std::span<const std::int64_t> printed) {
  formats.record();
  bool forbidden = anyMemoryStream() || formats.anyIsRedirected() || formats.anyWidthIsPending();
  Stream::forEach([&](platform::StreamBuffer stream) {
    forbidden |= stream.hasOwnFunctions() || (descriptor(stream.fd()).kind == Descriptor::Shared &&
                                              !stream.inputCanGoBack(descriptor(stream.fd()).seekable));
  });
  for (const std::int64_t address : printed)
    forbidden |=
        !printsToDescriptor(address) || reinterpret_cast<const std::ostream *>(address)->width() != 0;
  return forbidden;
}

void beginEffects(Place where, Runners who, Undoing undoing) {
  KeepErrno error;
  const bool single = who == Runners::Root;
  runners = who;
  undoable = undoing != Undoing::Impossible;
  hasReturnPoint = false;
  rerunRequested = false;
  reasonForRerun.clear();
  opened::forgetAppends();
  if (single && undoable) generators = platform::randomState();
  streams.begin();
  if (!single) cached::beginConstruct();
  forgetHiddenChanges();
  mpiThread = std::this_thread::get_id();
  concluding = false;
  endingHeard = doubtHeard = {};
  endingTask = nullptr;
  place = where;
  changes.byId.clear();
  journal().open(single);
  rollback::begin(undoing);
  communicator().setIdleTask(makeProgressIfDue);
  if (!single) startTicks();
}

void markReturnPoint(const void *caller) { hasReturnPoint = !returnPoint.mark(caller); }

bool awaitsRerun() { return !inConstruct() || journal().doubt() != Doubt::None; }

void leaveIfAwaited() {
  if (!inConstruct() || journal().doubt() == Doubt::None || !canReturn()) return;
  const ContextScope scope(Context::Runtime);
  if (doubtHeard == decltype(doubtHeard)()) doubtHeard = std::chrono::steady_clock::now();
  if (std::chrono::steady_clock::now() - doubtHeard >= grace) returnPoint.go();
}

void beginChunk(std::int64_t first, std::int64_t count) {
  KeepErrno error;
  std::scoped_lock lock(journal().mutex());
  endChunk();
  journal().beginChunk(first, count);
  dateHiddenChanges(first);
  if (runners == Runners::Iterations) opened::beginChunk(first);
  if (journal().isDue()) makeProgress();
}

bool endEffects() {
  KeepErrno error;
  std::scoped_lock lock(journal().mutex());
  if (inConstruct()) {
    endChunk();
    conclude();
  }
  return lastOutcome.rerun;
}

void requestRerun() { rerunRequested = true; }

bool prepareRerun() {
  const KeepErrno error;
  HPDL_ASSERT(undoable && !inConstruct());
  const bool requested = lastOutcome.doubt == Doubt::Requested;
  if (!rollback::carryOut(requested)) {
    if (!lastOutcome.rerun || requested) return false;
    if (isRoot()) fail(place, reasonForRerun);
    for (;;) meet(); // Rank 0 ends the job.
  }
  opened::undoAppends();
  streams.restoreIndicators();
  formats.restore();
  if (runners == Runners::Root) platform::setRandomState(generators);
  return true;
}

void endRerun() {
  const KeepErrno error;
  streams.begin();
  rollback::finish();
}

} // namespace hpdl::io
