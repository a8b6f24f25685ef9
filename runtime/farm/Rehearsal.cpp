#include "farm/Rehearsal.h"

#include "execute/Program.h"
#include "farm/Agent.h"
#include "farm/Farm.h"
#include "farm/Sealed.h"
#include "farm/Surroundings.h"
#include "hpdl/remote.h"
#include "platform/Isolation.h"
#include "platform/Process.h"
#include "platform/ReturnPoint.h"
#include "ticket/Socket.h"

#include <algorithm>
#include <chrono>
#include <csignal>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace hpdl::farm {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using ticket::Request;

/// The rehearsals for the calls at one position.
struct Attempts {
  static constexpr int most = 4;
  int made = 0;
  /// Each has to wait twice as long as the one before, since the tickets of a wrong one are wasted work.
  long notBefore = 0;
  std::string trouble;
};

struct Loop {
  /// The loop around this one, which has left the rehearsing to it.
  Loop *outer = nullptr;
  std::array<long, HPDL_MAX_COLLAPSE> counts{};
  long total = 1, iteration = -1;
  int calls = 0;
  platform::ReturnPoint start;
  std::vector<std::uintptr_t> temporaries;
  /// What the iteration's calls have overwritten there. It is put back before the next iteration, whose calls
  /// then have the bytes that they had in the rehearsal.
  std::vector<std::pair<char *, std::string>> overwritten;
  std::map<int, Attempts> attempts;
  /// For each function, how many of its calls in a row the program has had to make itself.
  std::map<int, int> misses;
  Clock::time_point began = Clock::now();
  std::chrono::microseconds spentRehearsing{};
  /// How long the loop took to get to its first call.
  Clock::duration beforeCall{};
};

/// From the copy to the process.
struct Note {
  Request request;
  /// With the last: the iteration at which another copy is to go on, if any; or why none can.
  bool isLast = false;
  long next = -1;
  std::string trouble;
  auto fields() { return std::tie(request, isLast, next, trouble); }
};

struct Copy {
  ticket::Socket parent;
  int position;
  std::int64_t memoryAtStart;
};

constexpr int mostMisses = 4;

Loop *loop = nullptr;
Copy *copy = nullptr;

[[noreturn]] void endCopy(long next, const std::string &trouble = "") {
  copy->parent.send(ticket::encode(Note{{}, true, next, trouble}));
  _exit(0);
}

std::int64_t peakBytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return std::int64_t{usage.ru_maxrss} << 10;
}

/// An iteration that is left at its call frees and closes nothing.
bool hasLeakedMuch() {
  constexpr std::int64_t mostBytes = std::int64_t{256} << 20;
  constexpr int mostDescriptors = 512;
  const ticket::Socket lowest(dup(copy->parent.fd()));
  return peakBytes() - copy->memoryAtStart > mostBytes || !lowest || lowest.fd() > mostDescriptors;
}

[[noreturn]] void becomeCopy(ticket::Socket parent, int position, long first) {
  copy = new Copy{std::move(parent), position, peakBytes()};
  platform::isolateChild(copy->parent.fd());
  const Sealed::Hook giveUp = [](const char *call) {
    endCopy(-1, std::string("an iteration calls ") + call + " before it, which cannot be repeated");
  };
  io::detour = new Sealed(giveUp, giveUp, &programsIdentity());
  on_exit([](int, void *) { endCopy(-1); }, nullptr);
  loop->iteration = first - 1;
  loop->start.go();
}

/// A copy has only one thread, and so waits for ever for a lock that another held, or for OpenMP's team. Or
/// it may ask for ever for input that it does not get.
bool waitForNote(const ticket::Socket &child, pid_t process) {
  constexpr int patience = 3000;
  if (child.isReady(patience)) return true;
  const Clock::time_point limit = Clock::now() + 3s + 10 * loop->beforeCall;
  clockid_t clock{};
  clock_getcpuclockid(process, &clock);
  for (timespec before{}, now{}; Clock::now() < limit; before = now) {
    if (clock_gettime(clock, &now) != 0 || (now.tv_sec == before.tv_sec && now.tv_nsec == before.tv_nsec))
      break;
    for (const Clock::time_point start = Clock::now(); Clock::now() - start < patience * 1ms;)
      if (child.isReady(patience)) return true;
  }
  return false;
}

/// Returns the copy's last note.
Note relay(const ticket::Socket &child, pid_t process) {
  for (;;) {
    if (!waitForNote(child, process))
      return {.trouble = "the code before it waits for something, or takes long"};
    const std::optional<std::string> bytes = child.receive();
    if (!bytes) return {.trouble = "the code before it cannot run in a copy of the process"};
    auto note = ticket::decode<Note>(*bytes);
    if (note.isLast) return note;
    if (note.request.kind == Request::Peek)
      child.send(askAgent(note.request));
    else
      tellAgent(note.request);
  }
}

Note runCopy(int position, long first) {
  auto [child, parent] = ticket::Socket::pair();
  isForkingRehearsal = true;
  const pid_t process = child ? fork() : -1;
  isForkingRehearsal = false;
  if (process < 0) return {.trouble = std::string("the process cannot be copied: ") + std::strerror(errno)};
  if (process == 0) becomeCopy(std::move(parent), position, first);
  parent = ticket::Socket();
  Note last = relay(child, process);
  kill(process, SIGKILL);
  rusage usage{};
  while (wait4(process, nullptr, 0, &usage) < 0 && errno == EINTR) {
  }
  for (const timeval &time : {usage.ru_utime, usage.ru_stime})
    loop->spentRehearsing += time.tv_sec * 1s + time.tv_usec * 1us;
  return last;
}

} // namespace

bool beginLoop(const hpdl_loop &whole) {
  long total = 1;
  for (const long count : whole.end) total *= count;
  if (loop != nullptr && (copy != nullptr || !loop->attempts.empty() || total <= loop->total)) return false;
  const KeepErrno error;
  const ContextScope scope(Context::Runtime);
  Loop *const outer = std::exchange(loop, new Loop);
  loop->outer = outer;
  loop->total = total;
  std::ranges::copy(whole.end, loop->counts.begin());
  return true;
}

bool nextIteration(hpdl_loop &chunk, const void *caller) {
  const KeepErrno error;
  if (loop->iteration < 0) {
    const ContextScope scope(Context::Runtime);
    loop->start.mark(caller);
  }
  if (++loop->iteration == loop->total) return false;
  if (copy != nullptr && loop->calls < 0 && hasLeakedMuch()) endCopy(loop->iteration);
  for (auto old = loop->overwritten.rbegin(); old != loop->overwritten.rend(); ++old)
    if (old->second != std::string_view(old->first, old->second.size()))
      old->second.copy(old->first, old->second.size());
  const ContextScope scope(Context::Runtime);
  loop->overwritten.clear();
  loop->calls = 0;
  for (long rest = loop->iteration, k = HPDL_MAX_COLLAPSE; k-- > 0; rest /= loop->counts[k]) {
    chunk.begin[k] = rest % loop->counts[k];
    chunk.end[k] = chunk.begin[k] + 1;
  }
  return true;
}

void endLoop() {
  if (copy != nullptr) endCopy(-1);
  const KeepErrno error;
  const ContextScope scope(Context::Runtime);
  if (program().comm.isRoot() && hpdl_farm_is_on() != 0) tellAgent({.kind = Request::LoopEnded});
  delete std::exchange(loop, loop->outer);
}

int countCall(const call::Parcel &parcel) {
  if (loop == nullptr) return 0;
  const ContextScope scope(Context::Runtime);
  if (loop->beforeCall == Clock::duration()) loop->beforeCall = Clock::now() - loop->began;
  for (const auto &[section, target] : parcel.written())
    if (std::ranges::count(loop->temporaries, target) > 0)
      loop->overwritten.emplace_back(section.start(), section.bytes());
  return loop->calls++;
}

void noteServed(int function, int position, bool wasServed) {
  if (loop == nullptr) return;
  const ContextScope scope(Context::Runtime);
  int &misses = loop->misses[function];
  misses = wasServed ? 0 : misses + 1;
  if (misses == mostMisses && program().comm.isRoot())
    tellAgent({.kind = Request::Withdraw, .position = position});
}

bool isWorthSending(int function) {
  if (loop == nullptr) return true;
  const auto found = loop->misses.find(function);
  return found == loop->misses.end() || found->second < mostMisses;
}

bool mayRehearse(int position) {
  if (loop == nullptr || loop->iteration + 1 == loop->total) return false;
  const Attempts &attempts = loop->attempts[position];
  // Each further position repeats all the calls before it.
  const bool isAffordable = position == 0 || loop->spentRehearsing < 1s + (Clock::now() - loop->began) / 2;
  return attempts.made < Attempts::most && loop->iteration >= attempts.notBefore && isAffordable;
}

void rehearse(int position) {
  Attempts &attempts = loop->attempts[position];
  attempts.made++;
  attempts.notBefore = 2 * loop->iteration + 1;
  for (long first = loop->iteration + 1; first > 0;) {
    const Note last = runCopy(position, first);
    first = last.next;
    attempts.trouble = last.trouble;
  }
  tellAgent({.kind = Request::Rehearsed, .position = position});
}

std::optional<std::string> whyUnforeseeable(int position) {
  if (loop == nullptr) return std::nullopt;
  const Attempts &attempts = loop->attempts[position];
  if (!attempts.trouble.empty()) return attempts.trouble;
  if (attempts.made < Attempts::most) return std::nullopt;
  return "its arguments, its globals or the old contents of its buffers depend on earlier iterations";
}

bool isRehearsal() { return copy != nullptr; }

ticket::Outcome rehearseCall(Request request) {
  const bool isNext = request.position == copy->position;
  request.kind = isNext ? Request::Foresee : Request::Peek;
  if (!isNext) request.arguments = request.surroundings = "";
  noteSent(request);
  copy->parent.send(ticket::encode(Note{std::exchange(request, {})}));
  if (isNext) skipIteration();
  auto outcome = ticket::decode<ticket::Outcome>(
      ticket::decode<ticket::Reply>(copy->parent.receive().value_or("")).outcome);
  // The next call may need the files, which are not there yet.
  const bool onlyAppends = std::ranges::all_of(
      outcome.changes, [](const ticket::Change &change) { return change.kind == ticket::Change::Append; });
  if (outcome.kind != ticket::Outcome::Returned || !onlyAppends) skipIteration();
  return outcome;
}

void skipIteration() {
  loop->calls = -1;
  loop->start.go();
}

} // namespace hpdl::farm

int hpdl_farm_temporary(const volatile void *buffer) {
  using namespace hpdl;
  const ContextScope scope(Context::Runtime);
  // Those of a loop inside this one are of no use to it.
  if (farm::loop != nullptr && farm::loop->iteration < 0)
    farm::loop->temporaries.push_back(reinterpret_cast<std::uintptr_t>(buffer));
  return 1;
}
