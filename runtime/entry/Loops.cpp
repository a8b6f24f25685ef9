// The functions that generated code calls.
#include "base/Hooks.h"
#include "hpdl/runtime.h"
#include "loop/Program.h"
#include "loop/World.h"
#include "platform/Process.h"
#include "proxy/Turns.h"

#include <cstdarg>

extern "C" [[gnu::weak, gnu::visibility("default")]] int omp_get_level();

namespace hpdl {

Program &program() {
  static Program *const instance = [] {
    const ContextScope scope(Context::Runtime);
    return new Program;
  }();
  return *instance;
}

namespace {

static_assert(HPDL_MAX_COLLAPSE == maxCollapse);

/// In state[0] of an hpdl_loop. A whole loop is one chunk.
enum Stage : long { Finished, Whole, SerialNext, SerialRunning, Shared };

/// After this many small fetches with no construct between them, plain code gets the whole array.
constexpr int longStreak = 256;

/// In an OpenMP region the first thread is one of a team, and its share of the work may differ between ranks.
bool directivesCount() {
  return context() == Context::Replicated && !program().inSerialConstruct &&
         (omp_get_level == nullptr || omp_get_level() == 0);
}

/// Reads the arguments into the key, and learns of the variables among them.
Code &enter(Program &program, const char *text, const Counts &counts, std::va_list arguments) {
  Code &code = program.code.try_emplace(text, text).first->second;
  program.key.assign(counts.begin(), counts.end());
  for (bool isPointer : code.footprint().arguments)
    program.key.push_back(isPointer ? addressOf(va_arg(arguments, void *)) : va_arg(arguments, long));
  for (const Variable &variable : code.footprint().variables) {
    const Int *place = &program.key[maxCollapse + variable.argument];
    if (variable.storage != Storage::Object) program.arrays.declare({place[0], place[1], variable.storage});
  }
  return code;
}

void touch(Program &program, Code &code) {
  const Footprint &footprint = code.footprint();
  const bool plain = footprint.kind == Footprint::Kind::Plain;
  // One that only names variables leaves closed data closed.
  if (plain && footprint.accesses.empty() && !footprint.anything) return;
  program.site = &code.site();
  if (footprint.anything) return program.closing.close(program.place());
  program.closing.open();
  if (plain && !program.arrays.anySpread()) return;
  Prepared &prepared = code.prepare(program.key, program.arrays);
  if (!prepared.plan.obstacle.empty()) return program.closing.close(program.place());
  if (plain && prepared.changes.empty()) return;

  observe::tell(&observe::Observer::entered, code.site());
  const observe::Span span(code.site());
  world().step(program.place(), prepared.plan.digest);
  code.start(prepared, program.arrays);
  for (const auto &[slot, state] : prepared.changes)
    if (Array &array = prepared.premises.arrayIn(slot);
        plain && array.touches.extend(program.constructs) > longStreak)
      program.arrays.gather(array, state->stale, code.site());
}

Stage runSerially(Program &program) {
  // A step that is being recorded will run again, in earnest.
  program.timeLoops.spoil();
  if (program.timeLoops.recording()) return Finished;
  program.closing.close(program.place());
  program.inSerialConstruct = true;
  return SerialNext;
}

Stage begin(Program &program, Code &code, const Counts &counts, bool empty) {
  program.site = &code.site();
  program.closing.open();
  if (program.timeLoops.recording() && program.timeLoops.defer(code, program.key)) return Finished;
  observe::tell(&observe::Observer::entered, code.site());
  program.span.emplace(code.site());
  if (empty) return Finished;
  if (code.footprint().kind == Footprint::Kind::Plain && !program.arrays.anySpread()) return Whole;
  ++program.constructs;
  Prepared &prepared = code.prepare(program.key, program.arrays);
  if (prepared.plan.obstacle.empty() && !prepared.plan.schedule) {
    if (prepared.changes.empty()) return Whole;
    world().step(program.place(), prepared.plan.digest);
    code.start(prepared, program.arrays);
    return Whole;
  }
  if (prepared.plan.obstacle.empty()) {
    program.construct.emplace(code, prepared, program.arrays);
    if (code.footprint().effects) proxy::beginConstruct(code.footprint().proxy);
    return Shared;
  }
  if (world().rank() == 0)
    observe::tell(&observe::Observer::ran, code.site(), counts[0] * counts[1] * counts[2]);
  return runSerially(program);
}

/// On one rank, the runtime does no more for a construct than to tell the observers.
[[gnu::noinline]] void observeAlone(hpdl_loop &loop, const char *footprint) {
  static thread_local const bool firstThread = platform::isFirstThread();
  if (!firstThread || footprint == nullptr || loop.state[0] == Finished || program().span) return;
  const Visit visit;
  const Code &code = visit->code.try_emplace(footprint, footprint).first->second;
  if (code.footprint().kind == Footprint::Kind::Plain) return;
  observe::tell(&observe::Observer::entered, code.site());
  observe::tell(&observe::Observer::ran, code.site(), loop.end[0] * loop.end[1] * loop.end[2]);
  visit->span.emplace(code.site());
  loop.state[0] = SerialNext;
}

[[gnu::noinline]] void beginReplicated(hpdl_loop &loop, const char *footprint, std::va_list arguments) {
  const bool empty = loop.state[0] == Finished;
  const Counts counts{loop.end[0], loop.end[1], loop.end[2]};
  {
    const Visit visit;
    // One rank gets here when it keeps checkpoints.
    if (footprint != nullptr && world().size() > 1)
      loop.state[0] = begin(*visit, enter(*visit, footprint, counts, arguments), counts, empty);
    else if (empty)
      visit->closing.close(visit->place());
    else
      loop.state[0] = runSerially(*visit);
    if (loop.state[0] == Finished || loop.state[0] == Whole) visit->span.reset();
  }
  if (observe::active() && world().size() == 1) observeAlone(loop, footprint);
  loop.shared = loop.state[0] == Shared;
}

bool nextChunk(Construct &construct, hpdl_loop &loop) {
  const Chunk *chunk = construct.next();
  if (chunk == nullptr) return false;
  for (int k = 0; k < maxCollapse; ++k) {
    loop.begin[k] = (*chunk)[k].begin;
    loop.end[k] = (*chunk)[k].end;
  }
  proxy::narrow(loop);
  return true;
}

[[gnu::noinline]] int nextShared(hpdl_loop &loop) {
  const int error = errno;
  setContext(Context::Runtime);
  std::optional<Construct> &construct = program().construct;
  const bool more = proxy::advance(loop) || nextChunk(*construct, loop);
  if (!more) {
    construct->finish();
    proxy::endConstruct();
    const Visit visit;
    construct.reset();
    visit->span.reset();
    loop.state[0] = Finished;
  }
  setContext(more ? Context::Apart : Context::Replicated);
  errno = error;
  return more;
}

void closeData(Place place) {
  const Visit visit;
  visit->timeLoops.spoil();
  // An iteration has called exit, and the handlers must find the same values on every rank.
  if (visit->construct) visit->construct->deliver();
  visit->construct.reset();
  visit->closing.close(place);
}

} // namespace
} // namespace hpdl

using namespace hpdl;

void hpdl_touch(const char *footprint, ...) {
  if (!directivesCount()) return;
  const Visit visit;
  std::va_list arguments;
  va_start(arguments, footprint);
  Code &code = enter(*visit, footprint, {1, 1, 1}, arguments);
  va_end(arguments);
  touch(*visit, code);
  if (!visit->timeLoops.recording()) return;
  if (!visit->closing.isOpen()) visit->timeLoops.spoil();
  visit->timeLoops.record(code, visit->key);
}

int hpdl_time_step(int more, const char *footprint, ...) {
  if (!directivesCount() && context() != Context::Apart) return 0;
  tiles::TimeLoops &loops = program().timeLoops;
  const bool running = loops.runs(footprint);
  const auto isDue = [&] { return more != 0 && loops.isDue(footprint); };
  if (!running && !(directivesCount() && isDue())) return 0;
  if (loops.replaying() && loops.passGoesOn()) return 0;
  bool wentBack = false;
  {
    const Visit visit;
    std::va_list arguments;
    va_start(arguments, footprint);
    Code &code = enter(*visit, footprint, {1, 1, 1}, arguments);
    va_end(arguments);
    wentBack = running && loops.endStep(more != 0, visit->key);
    if (!running || (!wentBack && isDue())) {
      touch(*visit, code);
      loops.start(footprint, code, visit->key);
    }
  }
  // While steps are replayed, no other entry point does anything but hand out slices.
  setContext(loops.replaying() ? Context::Apart : Context::Replicated);
  return wentBack;
}

void hpdl_close() {
  if (directivesCount() && program().closing.isOpen()) closeData(program().place());
}

void hpdl_close_at(const char *file, int line) {
  if (!directivesCount()) return;
  program().closer = {file, line};
  program().constructsAtCloser = program().constructs;
  if (program().closing.isOpen()) closeData({file, line});
}

void hpdl_open() {
  if (directivesCount()) program().closing.open();
}

int hpdl_enter() { return !directivesCount() || program().closing.isOpen(); }

void hpdl_leave(const int *entered_open) {
  if (*entered_open == 0) hpdl_close();
}

void hpdl_forget(const volatile void *array) {
  if (context() != Context::Replicated) return;
  const Visit visit;
  Array *record = visit->arrays.recorded(addressOf(array));
  if (record != nullptr && record->block.storage == Storage::Stack && record->block.start == addressOf(array))
    visit->arrays.drop(*record);
}

void hpdl_loop_begin(hpdl_loop *loop, int depth, const long *counts, const char *footprint, ...) {
  loop->shared = 0;
  loop->state[0] = Whole;
  for (int k = 0; k < maxCollapse; ++k) {
    loop->begin[k] = 0;
    loop->end[k] = k < depth ? counts[k] : 1;
    if (loop->end[k] <= 0) loop->state[0] = Finished;
  }
  if (context() == Context::Apart && program().timeLoops.replaying()) {
    const Run slice = program().timeLoops.nextSlice();
    loop->begin[0] = slice.begin;
    loop->end[0] = slice.end;
    if (slice.empty()) loop->state[0] = Finished;
  }
  if (observe::active() && context() == Context::Alone) observeAlone(*loop, footprint);
  if (!directivesCount()) return;
  std::va_list arguments;
  va_start(arguments, footprint);
  beginReplicated(*loop, footprint, arguments);
  va_end(arguments);
}

int hpdl_loop_next(hpdl_loop *loop) {
  switch (loop->state[0]) {
  case Whole: loop->state[0] = Finished; return 1;
  case SerialNext: loop->state[0] = SerialRunning; return 1;
  case Shared: return nextShared(*loop);
  default: hpdl_loop_leave(loop); return 0;
  }
}

void hpdl_loop_leave(hpdl_loop *loop) {
  const long stage = std::exchange(loop->state[0], Finished);
  if (stage == Shared)
    fail(program().construct->place(),
         "an exception is leaving code that the ranks share; catch it inside the loop or the block");
  if (stage != SerialNext && stage != SerialRunning) return;
  program().inSerialConstruct = false;
  program().span.reset();
}

int hpdl_ran_single() { return !directivesCount() || world().rank() == 0; }

void hpdl_share(void *bytes, long size) {
  if (!directivesCount() || size <= 0) return;
  hooks::makeCurrent(bytes, size);
  const Visit visit;
  world().step(visit->place(), size);
  world().broadcast({static_cast<std::byte *>(bytes), static_cast<std::size_t>(size)}, 0);
  if (world().rank() != 0 && visit->site != nullptr)
    observe::tell(&observe::Observer::received, *visit->site, size);
}
