// The functions that generated code calls around loops and statements.
#include "base/Hooks.h"
#include "entry/Aliases.h"
#include "execute/Program.h"
#include "farm/Farm.h"
#include "hpdl/remote.h"
#include "hpdl/runtime.h"
#include "io/OpenMpCalls.h"
#include "io/Ordering.h"
#include "io/Signals.h"
#include "memory/Heaps.h"
#include "platform/Process.h"

#include <algorithm>

namespace hpdl {
namespace {

static_assert(HPDL_MAX_COLLAPSE == maxCollapse);

/// In state[0] of an hpdl_loop.
enum Stage : long {
  Finished,
  /// The one chunk that the loop holds is all that is left.
  OneChunk,
  /// The same on a rank that is alone and observed, and then the time while that chunk runs.
  OneObservedChunk,
  Observed,
  /// The same two for a loop that the program passes over.
  OnePassedChunk,
  PassedOver,
  /// The program's executor hands out the chunks.
  Executing,
  /// The same, before the first one of a loop that may have to be left in the middle of an iteration.
  Marking,
  /// The running time loop hands them out.
  Batched,
  /// The farm cuts the one chunk into iterations. The stage that follows that chunk is in state[1].
  Farmed,
};

/// The buffers that containers had before a `single`. Each rank has retired them all by the next construct.
struct OldBuffers {
  std::vector<const void *> starts;
  std::optional<memory::Resynchronisation> retiring;
};

/// A pointer, because directives may run in the program's last destructor.
OldBuffers *oldBuffers = nullptr;

[[gnu::noinline]] void reuseOldBuffers() {
  const RuntimeCall call;
  memory::Resynchronisation heaps;
  for (const void *start : oldBuffers->starts) heaps.reuse(start);
  delete std::exchange(oldBuffers, nullptr);
}

/// On one rank, the runtime does no more for a construct than to tell the observers.
[[gnu::noinline]] void observeAlone(hpdl_loop &loop, const char *footprint) {
  static thread_local const bool firstThread = platform::isFirstThread();
  if (!firstThread || footprint == nullptr || loop.state[0] == Finished || program().span) return;
  const RuntimeCall call;
  const Statement &statement = call->statementOf(footprint);
  if (statement.footprint().kind == Footprint::Kind::Plain) return;
  observe::tell(&observe::Observer::entered, statement.site());
  observe::tell(&observe::Observer::ran, statement.site(), loop.end[0] * loop.end[1] * loop.end[2]);
  call->span.emplace(statement.site());
  if (loop.state[0] == OneChunk) loop.state[0] = OneObservedChunk;
}

[[gnu::noinline]] void decideOnThreads(const hpdl_loop &loop, const char *footprint, std::va_list arguments) {
  static thread_local const bool firstThread = platform::isFirstThread();
  if (!firstThread || platform::isInOpenMpRegion()) return;
  // The loop around an iteration may have more chunks to come.
  if (context() != Context::Apart || runningTimeLoop != nullptr) io::loopKeepsOrder = false;
  // Every rank runs such a loop whole, on one thread, or else only records it.
  if (context() == Context::Replicated && !loop.shared &&
      (program().comm.size() > 1 || runningTimeLoop != nullptr))
    return;
  if (footprint != nullptr && loop.state[0] != Finished &&
      mayMeetThroughAliases(footprint, {loop.end[0], loop.end[1], loop.end[2]}, arguments))
    io::loopKeepsOrder = true;
}

[[gnu::noinline]] void beginReplicated(hpdl_loop &loop, const char *footprint, std::va_list arguments) {
  const RuntimeCall call;
  const Counts counts{loop.end[0], loop.end[1], loop.end[2]};
  call->invocation.counts = counts;
  // One rank gets here when it keeps checkpoints.
  const bool alone = call->comm.size() == 1;
  Statement *statement = footprint == nullptr || alone ? nullptr : &call->enter(footprint, counts, arguments);
  call->begin(statement);
  loop.shared = call->inSharedConstruct();
  if (loop.shared) call->errors.beginConstruct(call.error(), statement->footprint());
  loop.state[0] = !call->executor ? Finished : call->executor->needsReturnPoint() ? Marking : Executing;
  if (call->executor && call->executor->mode() == Executor::Mode::Replicated) {
    call->end();
    loop.state[0] = OneChunk;
  }
  if (alone && observe::active()) observeAlone(loop, footprint);
}

[[gnu::always_inline]] inline void beginLoop(hpdl_loop &loop, const char *footprint, std::va_list arguments) {
  if (runningTimeLoop != nullptr) {
    runningTimeLoop->beginLoop(footprint, {loop.end[0], loop.end[1], loop.end[2]}, arguments);
    loop.state[0] = Batched;
    return;
  }
  if (observe::active() && context() == Context::Alone) observeAlone(loop, footprint);
  if (directivesCount()) {
    // The runtime could not fetch the pages of a stack that lies in a protected array.
    if (!platform::isOnFirstStack()) hooks::continueAlone("runs a loop on a stack of its own");
    io::deliverSignals();
  }
  if (!directivesCount()) return;
  if (oldBuffers != nullptr) reuseOldBuffers();
  if (loop.state[0] == OneChunk && program().passOver(footprint, loop.end[0] * loop.end[1] * loop.end[2]))
    loop.state[0] = OnePassedChunk;
  else
    beginReplicated(loop, footprint, arguments);
}

void give(hpdl_loop &loop, const Chunk &chunk) {
  for (int k = 0; k < maxCollapse; ++k) {
    loop.begin[k] = chunk[k].begin;
    loop.end[k] = chunk[k].end;
  }
}

[[gnu::noinline]] int nextChunk(hpdl_loop &loop) {
  KeepErrno error;
  setContext(Context::Runtime);
  const Chunk *chunk = program().next(error.value);
  if (program().inSerialConstruct()) loop.shared = 0;
  if (chunk == nullptr)
    loop.state[0] = Finished;
  else
    give(loop, *chunk);
  setContext(program().inSharedConstruct() ? Context::Apart : Context::Replicated);
  return chunk != nullptr;
}

[[gnu::noinline]] int nextOfBatch(hpdl_loop &loop) {
  const Chunk chunk = runningTimeLoop->nextChunk();
  give(loop, chunk);
  if (chunk[0].empty()) loop.state[0] = Finished;
  return !chunk[0].empty();
}

[[gnu::noinline]] int firstChunk(hpdl_loop &loop, const void *caller) {
  loop.state[0] = Executing;
  {
    const KeepErrno error;
    setContext(Context::Runtime);
    io::markReturnPoint(caller);
  }
  return nextChunk(loop);
}

[[gnu::noinline]] void leaveFarm(hpdl_loop &loop) {
  farm::endLoop();
  loop.state[0] = loop.state[1];
}

[[gnu::noinline]] int nextOnFarm(hpdl_loop &loop, const void *caller) {
  if (farm::nextIteration(loop, caller)) return 1;
  leaveFarm(loop);
  return hpdl_loop_next(&loop);
}

} // namespace
} // namespace hpdl

using namespace hpdl;

void hpdl_touch(const char *footprint, ...) {
  if (runningTimeLoop == nullptr && !directivesCount()) return;
  std::va_list arguments;
  va_start(arguments, footprint);
  if (runningTimeLoop != nullptr) {
    runningTimeLoop->touch(footprint, arguments);
  } else {
    const RuntimeCall call;
    call->touch(call->enter(footprint, {1, 1, 1}, arguments));
  }
  va_end(arguments);
}

void hpdl_close() {
  if (runningTimeLoop != nullptr) runningTimeLoop->spoil();
  if (directivesCount() && program().closing.isOpen()) RuntimeCall()->close(program().place());
}

void hpdl_close_at(const char *file, int line) {
  if (runningTimeLoop != nullptr) runningTimeLoop->spoil();
  if (!directivesCount()) return;
  program().blame({file, line});
  if (program().closing.isOpen()) RuntimeCall()->close({file, line});
}

void hpdl_open() {
  if (directivesCount() && !program().closing.isHeldClosed()) program().closing.open();
}

int hpdl_enter() { return !directivesCount() || program().closing.isOpen(); }

void hpdl_leave(const int *entered_open) {
  if (*entered_open == 0) hpdl_close();
}

void hpdl_forget(const volatile void *array) {
  if (context() != Context::Replicated) return;
  const RuntimeCall call;
  Array *record = call->arrays.recorded(addressOf(array));
  if (record != nullptr && record->block.storage == Storage::Stack && record->block.start == addressOf(array))
    call->arrays.drop(*record);
}

void hpdl_loop_begin(hpdl_loop *loop, int depth, const long *counts, const char *footprint, ...) {
  loop->shared = 0;
  loop->state[0] = OneChunk;
  for (int k = 0; k < maxCollapse; ++k) {
    loop->begin[k] = 0;
    loop->end[k] = k < depth ? counts[k] : 1;
    if (loop->end[k] <= 0) loop->state[0] = Finished;
  }
  std::va_list arguments;
  va_start(arguments, footprint);
  beginLoop(*loop, footprint, arguments);
  va_end(arguments);
  if (io::ownThreads <= 1) return;
  va_start(arguments, footprint);
  decideOnThreads(*loop, footprint, arguments);
  va_end(arguments);
}

int hpdl_farm_loop(hpdl_loop *loop, int depth, const long *counts) {
  if (!farm::takesCalls() || std::any_of(counts, counts + depth, [](long count) { return count <= 0; }))
    return 0;
  // A copy of the process will run this code, with no other ranks to ask.
  if (program().comm.size() > 1) hooks::makeAllCurrent();
  hpdl_loop_begin(loop, depth, counts, nullptr);
  if (farm::beginLoop(*loop)) {
    hpdl_loop_next(loop);
    loop->state[1] = std::exchange(loop->state[0], Farmed);
  }
  return 1;
}

int hpdl_loop_next(hpdl_loop *loop) {
  switch (loop->state[0]) {
  case OneChunk: loop->state[0] = Finished; return 1;
  case OneObservedChunk: loop->state[0] = Observed; return 1;
  case OnePassedChunk: loop->state[0] = PassedOver; return 1;
  case Executing: return nextChunk(*loop);
  case Batched: return nextOfBatch(*loop);
  case Farmed: return nextOnFarm(*loop, __builtin_dwarf_cfa());
  case Marking: return firstChunk(*loop, __builtin_dwarf_cfa());
  default: hpdl_loop_leave(loop); return 0;
  }
}

void hpdl_loop_leave(hpdl_loop *loop) {
  if (loop->state[0] == Farmed) leaveFarm(*loop);
  const long stage = std::exchange(loop->state[0], Finished);
  if (stage == Finished || stage == OneChunk) return;
  if (stage == PassedOver) {
    program().passingOver = false;
    return;
  }
  const RuntimeCall call;
  if (call->inSharedConstruct())
    fail(call->place(),
         "an exception is leaving code that the ranks share; catch it inside the loop or the block");
  call->end();
}

int hpdl_ran_single() { return !directivesCount() || program().comm.isRoot(); }

void hpdl_replace_begin(const void *old) {
  if (!directivesCount()) return;
  const RuntimeCall call;
  if (oldBuffers == nullptr) oldBuffers = new OldBuffers;
  oldBuffers->starts.push_back(old);
  oldBuffers->retiring.emplace();
}

void hpdl_replace_end() {
  if (oldBuffers != nullptr) oldBuffers->retiring.reset();
}

void hpdl_share(void *bytes, long size) {
  if (!directivesCount() || size <= 0) return;
  hooks::makeCurrent(bytes, size);
  const RuntimeCall call;
  call->comm.step(call->place(), size);
  call->comm.broadcast({static_cast<std::byte *>(bytes), static_cast<std::size_t>(size)}, 0);
  if (!call->comm.isRoot() && call->site != nullptr)
    observe::tell(&observe::Observer::received, *call->site, size);
}
