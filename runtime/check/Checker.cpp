// Runs each outermost construct whole on every rank, one iteration to a chunk, while rank 0 watches.
#include "base/CheckMode.h"
#include "base/Hooks.h"
#include "check/Clauses.h"
#include "check/Replicas.h"
#include "check/Shadow.h"
#include "execute/Program.h"
#include "hpdl/runtime.h"

#include "hpdl/check.h"

#include <cstdarg>

namespace hpdl::check {

__thread Probe *hpdl_check_probe = nullptr;

namespace {

struct Text {
  Footprint footprint;
  Int evaluations = 0;
};

/// The construct that is being checked.
struct CheckedRun {
  CheckedRun(hpdl_loop &loop, Text &text, std::vector<Int> arguments, const Counts &counts,
             CheckedMemory &known)
      : loop(loop), text(text), subject(text.footprint, std::move(arguments), counts, known) {}

  hpdl_loop &loop;
  Text &text;
  Subject subject;
  bool started = false;
  std::optional<Shadow> shadow;
  std::optional<Clauses> clauses;
};

struct Checker {
  CheckedMemory known;
  Probe probe;
  Shadow::Spare spare;
  std::unordered_map<const char *, Text> texts;
  std::optional<CheckedRun> run;
};

/// It is never destroyed, because directives may run in the program's last destructor.
Checker *checker = nullptr;

/// Keeps the checker's own work out of the records of the program's.
class Pause {
public:
  Pause() : error_(errno), mode_(std::exchange(mode, Mode::Off)), scope_(Context::Runtime) {}
  ~Pause() {
    mode = mode_;
    errno = error_;
  }
  Pause(const Pause &) = delete;
  Pause &operator=(const Pause &) = delete;

private:
  int error_;
  Mode mode_;
  ContextScope scope_;
};

bool isOutermost() {
  return mode == Mode::Between && (context() == Context::Alone ||
                                   (context() == Context::Replicated && !program().inSerialConstruct()));
}

bool isChecked(const hpdl_loop *loop) { return mode == Mode::Inside && &checker->run->loop == loop; }

std::pair<Text &, std::vector<Int>> read(const char *footprint, std::va_list list) {
  const Pause pause;
  const auto [at, isNew] = checker->texts.try_emplace(footprint);
  Footprint &parsed = at->second.footprint;
  if (isNew) parsed = parseFootprint(footprint);
  if (!parsed.error.empty()) fail({parsed.file.c_str(), parsed.line}, parsed.error);
  std::vector<Int> arguments;
  arguments.reserve(parsed.arguments.size());
  for (const bool isPointer : parsed.arguments)
    arguments.push_back(isPointer ? addressOf(va_arg(list, void *)) : va_arg(list, long));
  checker->known.declare(parsed, arguments);
  return {at->second, std::move(arguments)};
}

/// A container that grows moves its elements.
bool canCheckClauses(const Footprint &footprint) {
  return footprint.clauses && std::ranges::none_of(footprint.accesses, [](const Access &access) {
           return access.verb == Verb::Release || resizes(access);
         });
}

void compare(const Subject &subject, Moment moment) {
  if (context() != Context::Replicated || subject.footprint.indices.empty()) return;
  const Pause pause;
  compareReplicas(program().comm, subject, moment);
}

void open(hpdl_loop &loop, Text &text, std::vector<Int> arguments, const Counts &counts) {
  if (context() == Context::Replicated) hooks::makeAllCurrent();
  {
    const Pause pause;
    checker->run.emplace(loop, text, std::move(arguments), counts, checker->known);
  }
  compare(checker->run->subject, Moment::Before);
  mode = Mode::Inside;
}

/// After the runtime has started the construct, since it may write to the arrays.
void watch(CheckedRun &run) {
  const Pause pause;
  Subject &subject = run.subject;
  run.shadow.emplace(subject, checker->probe, checker->spare);
  checker->probe.hasClauses =
      canCheckClauses(subject.footprint) && !subject.uses.writesAnywhere() && !subject.uses.hasStrayPointer();
  if (checker->probe.hasClauses) run.clauses.emplace(subject, checker->probe, run.text.evaluations);
}

void close() {
  hpdl_check_probe = nullptr;
  mode = Mode::Between;
  const Pause pause;
  checker->run.reset();
}

/// Its destructor is the first thing that `exit` runs, so the program's handlers are not part of an
/// iteration.
struct ExitGuard {
  ~ExitGuard() {
    if (mode == Mode::Inside) close();
  }
};

bool advance(hpdl_loop &loop, const Counts &counts) {
  for (int k = maxCollapse - 1; k >= 0; --k) {
    const bool carries = loop.end[k] == counts[k];
    loop.begin[k] = carries ? 0 : loop.end[k];
    loop.end[k] = loop.begin[k] + 1;
    if (!carries) return true;
  }
  return false;
}

[[gnu::noinline]] bool start(CheckedRun &run) {
  run.started = true;
  checker->probe.now = 0;
  if (hpdl_loop_next(&run.loop) == 0) {
    close();
    return false;
  }
  if (program().comm.isRoot()) watch(run);
  std::ranges::fill(run.loop.end, 1);
  return true;
}

[[gnu::noinline]] void finish(CheckedRun &run) {
  if (const Pause pause; run.clauses) run.clauses->finish();
  hpdl_loop_next(&run.loop);
  compare(run.subject, Moment::After);
  close();
}

bool next(CheckedRun &run) {
  Probe &probe = checker->probe;
  hpdl_check_probe = nullptr;
  if (run.started) {
    if (run.shadow) run.shadow->endIteration();
    if (!advance(run.loop, run.subject.counts)) {
      finish(run);
      return false;
    }
  } else if (!start(run)) {
    return false;
  }
  probe.now = std::min(probe.now + 1, lastIterationNumber);
  if (run.clauses) run.clauses->beginIteration(run.loop.begin[0]);
  if (run.shadow) hpdl_check_probe = &probe;
  return true;
}

void accessAll(const fftw::Pattern &pattern, std::size_t level, std::byte *start, bool write) {
  if (level == pattern.axes.size()) return access(start, pattern.width, write);
  const auto [stride, count] = pattern.axes[level];
  for (Int k = 0; k < count; ++k) accessAll(pattern, level + 1, start + k * stride, write);
}

} // namespace

void hpdl_check_start() {
  if (checker != nullptr) return;
  static thread_local const ExitGuard guard;
  {
    const Pause pause;
    checker = new Checker;
  }
  mode = Mode::Between;
}

void hpdl_check_access(const volatile void *address, Int size, bool write) {
  // The program's own operator new is instrumented too.
  Probe *probe = std::exchange(hpdl_check_probe, nullptr);
  const int error = errno;
  const Run addresses{addressOf(address), addressOf(address) + size};
  CheckedRun &run = *checker->run;
  if (run.clauses) run.clauses->access(addresses, write);
  run.shadow->access(addresses, write);
  errno = error;
  hpdl_check_probe = probe;
}

void hpdl_check_transform(const void *handle, void *in, void *out) {
  const fftw::Plan *plan = hpdl_check_probe == nullptr ? nullptr : fftw::findPlan(handle);
  if (plan == nullptr) return;
  accessAll(plan->in, 0, static_cast<std::byte *>(in != nullptr ? in : plan->source), false);
  accessAll(plan->out, 0, static_cast<std::byte *>(out != nullptr ? out : plan->target), true);
}

} // namespace hpdl::check

using namespace hpdl;
using namespace hpdl::check;

int hpdl_check_begin(hpdl_loop *loop, int depth, const long *counts, const char *footprint, ...) {
  if (footprint == nullptr || !isOutermost()) return 1;
  std::va_list list;
  va_start(list, footprint);
  auto [text, arguments] = check::read(footprint, list);
  va_end(list);
  Counts all{1, 1, 1};
  std::copy_n(counts, depth, all.begin());
  // A plain or an `ordered` loop asserts nothing, and a `single` only its clauses. Nor does an OpenMP loop
  // say that its iterations stay apart in a thread's own variable.
  const auto mayBeOwn = [&nodes = text.footprint.nodes](const Access &access) {
    return access.unvouched && nodes[access.pointer].op == Op::Variable;
  };
  const bool single = text.footprint.kind == Footprint::Kind::Single;
  const bool asserts = single ? canCheckClauses(text.footprint)
                              : text.footprint.kind != Footprint::Kind::Plain && !text.footprint.ordered &&
                                    std::ranges::none_of(text.footprint.accesses, mayBeOwn);
  if (asserts && std::ranges::min(all) > 0) check::open(*loop, text, std::move(arguments), all);
  return !single;
}

int hpdl_check_next(hpdl_loop *loop) { return isChecked(loop) ? next(*checker->run) : hpdl_loop_next(loop); }

void hpdl_check_leave(hpdl_loop *loop) {
  if (isChecked(loop)) check::close();
  hpdl_loop_leave(loop);
}

void hpdl_check_touch(const char *footprint, ...) {
  if (!isOutermost()) return;
  std::va_list list;
  va_start(list, footprint);
  check::read(footprint, list);
  va_end(list);
}

void hpdl_check_proxy() {
  if (mode != Mode::Inside) return;
  // The function keeps state that no clause has to name.
  checker->probe.hasClauses = false;
  checker->run->clauses.reset();
}

void hpdl_check_forget(const volatile void *array) {
  if (mode == Mode::Between) checker->known.forget(addressOf(array));
  hpdl_forget(array);
}
