// An OpenMP region in replicated code runs on one thread, since the timing of a team would differ between
// ranks. A program that has chosen or learnt the size of its teams may divide its work by that number, so it
// gets its threads, and rank 0 goes on alone. Regions inside iterations are left as they are.
//
// In a program that is built with --hpdl-openmp, only the regions that hpdlc has generated get threads.
#include "io/OpenMpCalls.h"

#include "base/Hash.h"
#include "base/Hooks.h"
#include "hpdl/runtime.h"
#include "io/CoveredCall.h"
#include "io/OpenMpSettings.h"
#include "platform/Objects.h"
#include "platform/Process.h"

#include <climits>
#include <mutex>
#include <sched.h>
#include <unistd.h>
#include <utility>

// The runtime interposes others, so this one tells whether the program has OpenMP.
extern "C" [[gnu::weak, gnu::visibility("default")]] int omp_get_level();
extern "C" [[gnu::weak, gnu::visibility("default")]] int omp_get_ancestor_thread_num(int);

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists.

namespace hpdl::io {
namespace {

/// The program has called omp_set_num_threads, omp_get_max_threads or omp_get_num_procs.
bool knowsTeamSize = false;
/// Clang's code announces a `num_threads` clause in a call of its own.
int announcedSize = 0;
/// The program is built with --hpdl-openmp.
bool isLowered = false;
/// hpdl_threads has announced a generated region.
thread_local bool isGenerated = false;
/// Teams as <hpdl/openmp.h> counts them: the one that runs this code, and one that has no `num_threads`.
thread_local int inTeam = 0, defaultTeam = 2;
/// How many lowered `parallel` regions stand around this code.
thread_local int level = 0;

/// What the user asks for, or else the cores that the rank may use and that other ranks leave it.
int chooseThreads() {
  int neighbours = 1;
  const bool inStep = context() == Context::Replicated;
  const ContextScope scope(Context::Runtime);
  if (inStep) {
    std::array<char, 256> host{};
    gethostname(host.data(), host.size() - 1);
    const std::uint64_t mine = hashOf(std::string_view(host.data()));
    announce("the start of OpenMP");
    neighbours = static_cast<int>(std::ranges::count(communicator().fromAll(mine), mine));
  }
  if (const char *wanted = std::getenv("OMP_NUM_THREADS"); wanted && std::atoi(wanted) > 0)
    return std::atoi(wanted);
  cpu_set_t cores;
  const int share = std::max(1, static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN)) / neighbours);
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? std::min(share, CPU_COUNT(&cores)) : share;
}

/// The linker drops OpenMP's library if the runtime defines all that the program wants from it.
template <platform::SymbolName name, class Function> Function openMp(Function original) {
  if (original) return original;
  const ContextScope scope(Context::Runtime);
  const bool isLlvms = std::string_view(name.text).starts_with("__kmpc");
  void *function = platform::loadFrom(isLlvms ? "libomp.so.5" : "libgomp.so.1", name.text);
  if (!function) fail({}, std::string("cannot load OpenMP: ") + platform::loaderError());
  platform::knownOriginal<name> = function;
  return reinterpret_cast<Function>(function);
}

int defaultTeamSize();

/// `clause` is 0 if the region has no `num_threads`.
bool runsOnOneThread(Call call, int clause) {
  if (isLowered) return !std::exchange(isGenerated, false);
  if (call.role != Role::Replicated || communicator().size() == 1) return false;
  if (clause == 1 || (clause == 0 && !knowsTeamSize)) return true;
  announce(call.name);
  if (!anyRank(clause > 1 || defaultTeamSize() > 1)) return true;
  hooks::continueAlone("runs an OpenMP region with a number of threads that it knows, outside a shared loop");
  return false;
}

/// Runs the threads of a generated region, and then gives the first the errno of the last that has set one.
class TeamErrno {
public:
  ~TeamErrno() {
    if (last_ != 0) errno = static_cast<int>(last_ & INT_MAX);
  }

  /// The other threads have later iterations than the first, unless the schedule is cyclic or dynamic.
  void runThread(const auto &body) {
    const long thread = omp_get_ancestor_thread_num(omp_get_level());
    if (thread != 0) errno = unset;
    body();
    if (thread == 0 || errno == unset) return;
    const std::scoped_lock lock(mutex_);
    last_ = std::max(last_, thread << 32 | errno);
  }

private:
  static constexpr int unset = INT_MAX;

  std::mutex mutex_;
  long last_ = 0;
};

/// `words` are the arguments of GCC's call, which start with the region's function and its data.
template <std::size_t count> long runTeam(void *start, std::array<long, count> words) {
  struct Region {
    long function, data;
    TeamErrno errors = {};
  } region{words[0], words[1]};
  words[0] = reinterpret_cast<long>(+[](Region *self) {
    self->errors.runThread([&] { reinterpret_cast<void (*)(long)>(self->function)(self->data); });
  });
  words[1] = reinterpret_cast<long>(&region);
  return platform::callWithWords(start, words);
}

/// To start and end even a team of one takes a system call, which is more than a short loop does. The code of
/// a generated region runs outside any team as it does in that one.
bool ranWithoutTeam(const std::array<long, 4> &words) {
  if (!isGenerated || static_cast<int>(words[2]) != 1 || platform::isInOpenMpRegion()) return false;
  isGenerated = false;
  reinterpret_cast<void (*)(long)>(words[0])(words[1]);
  return true;
}

} // namespace

#define HPDL_TEAM_SIZE(name)                                                                                 \
  HPDL_INTERPOSE(int, name, (int argument)) {                                                                \
    if (isLowered) return 1;                                                                                 \
    if (HPDL_CALL.role == Role::Replicated) knowsTeamSize = true;                                            \
    return openMp<#name>(original())(argument);                                                              \
  }
HPDL_TEAM_SIZE(omp_set_num_threads)
HPDL_TEAM_SIZE(omp_get_max_threads)
HPDL_TEAM_SIZE(omp_get_num_procs)

namespace {

int defaultTeamSize() { return openMp<"omp_get_max_threads">(interposed_omp_get_max_threads::original())(0); }

} // namespace

int threadsOfRank() {
  return std::max(1, isLowered ? ownThreads : omp_get_level != nullptr ? defaultTeamSize() : 1);
}

// GCC starts each region with one of these, whose third argument is the size of the team.
#define HPDL_REGION(name, count, ...)                                                                        \
  HPDL_INTERPOSE_WORDS(name, count, {                                                                        \
    __VA_ARGS__;                                                                                             \
    if (runsOnOneThread(HPDL_CALL, static_cast<int>(words[2]))) words[2] = 1;                                \
    void *start = reinterpret_cast<void *>(openMp<#name>(original()));                                       \
    if (isLowered && words[2] != 1 && omp_get_level != nullptr) return runTeam(start, words);                \
  })
HPDL_REGION(GOMP_parallel, 4, if (ranWithoutTeam(words)) return 0)
HPDL_REGION(GOMP_parallel_reductions, 4)
HPDL_REGION(GOMP_parallel_sections, 5)
HPDL_REGION(GOMP_parallel_loop_static, 8)
HPDL_REGION(GOMP_parallel_loop_dynamic, 8)
HPDL_REGION(GOMP_parallel_loop_guided, 8)
HPDL_REGION(GOMP_parallel_loop_nonmonotonic_dynamic, 8)
HPDL_REGION(GOMP_parallel_loop_nonmonotonic_guided, 8)
HPDL_REGION(GOMP_parallel_loop_runtime, 7)
HPDL_REGION(GOMP_parallel_loop_nonmonotonic_runtime, 7)
HPDL_REGION(GOMP_parallel_loop_maybe_nonmonotonic_runtime, 7)

HPDL_INTERPOSE(void, __kmpc_push_num_threads, (void *place, int thread, int size)) {
  if (HPDL_CALL.role == Role::Replicated) announcedSize = size;
  openMp<"__kmpc_push_num_threads">(original())(place, thread, size);
}

/// Clang passes a word for each variable that the region uses.
HPDL_INTERPOSE(void, __kmpc_fork_call, (void *place, int count, void *region, ...)) {
  std::array<long, 256> words{};
  if (count > std::ssize(words)) fail({}, "an OpenMP region uses more than 256 variables from outside it");
  std::va_list rest;
  va_start(rest, region);
  for (long &word : std::span(words).first(count)) word = va_arg(rest, long);
  va_end(rest);

  const auto fork = openMp<"__kmpc_fork_call">(original());
  const Call call = HPDL_CALL;
  if ((isLowered || call.role == Role::Replicated) &&
      runsOnOneThread(call, std::exchange(announcedSize, 0))) {
    const auto threadNumber = openMp<"__kmpc_global_thread_num">(
        reinterpret_cast<int (*)(void *)>(platform::originalOf<"__kmpc_global_thread_num">()));
    openMp<"__kmpc_push_num_threads">(interposed___kmpc_push_num_threads::original())(place,
                                                                                      threadNumber(place), 1);
  }
  if (!isLowered || omp_get_level == nullptr)
    return std::apply([&](auto... word) { fork(place, count, region, word...); }, words);
  TeamErrno errors;
  const auto run = [&](int *global, int *bound) {
    const auto function = reinterpret_cast<void (*)(int *, int *, ...)>(region);
    errors.runThread([&] { std::apply([&](auto... word) { function(global, bound, word...); }, words); });
  };
  const auto start = +[](int *global, int *bound, decltype(&run) body) { (*body)(global, bound); };
  fork(place, 1, reinterpret_cast<void *>(start), &run);
}

} // namespace hpdl::io

using namespace hpdl;

int hpdl_threads() {
  // A loop that every rank runs whole has to give all of them the same bits.
  static thread_local const bool isFirst = platform::isFirstThread();
  // Each thread has its own rounding mode and flags.
  static const bool usesEnvironment = std::ranges::any_of(
      std::array{"fesetround", "fesetenv", "feenableexcept", "fetestexcept", "fegetexceptflag"},
      platform::programNames);
  const bool mayFork = isFirst && !usesEnvironment && !io::loopKeepsOrder &&
                       (context() != Context::Replicated || io::communicator().size() == 1);
  io::isGenerated = true;
  return mayFork ? std::max(io::ownThreads, 1) : 1;
}

// <hpdl/openmp.h> declares the first five. The driver renames OpenMP's routines to the others, which answer
// for a team of one: the code that the compiler generates for a rank's threads needs the real ones.
#pragma GCC visibility push(default)
extern "C" {
void hpdl_lower_openmp(int threads) {
  const KeepErrno error;
  io::isLowered = true;
  if (threads && io::ownThreads == 0) io::ownThreads = io::chooseThreads();
}
int hpdl_default_team() { return io::defaultTeam; }
int hpdl_begin_team(int team, int isParallel) {
  const int outer = 16 * io::level + 4 * io::defaultTeam + io::inTeam;
  // A nested region has one thread, unless the user asks for more. So it may under a `thread_limit`.
  io::inTeam = isParallel && (io::level > 0 || io::inTeam == 1) ? std::min(team, 1) : team;
  io::level += isParallel;
  io::saveOpenMpSettings();
  return outer;
}
void hpdl_end_team(int outer) {
  io::restoreOpenMpSettings();
  io::level = outer / 16;
  io::defaultTeam = outer / 4 % 4;
  io::inTeam = outer % 4;
}
int hpdl_in_team() { return io::inTeam; }
int hpdl_omp_get_thread_num() { return 0; }
int hpdl_omp_get_num_threads() { return 1; }
int hpdl_omp_get_max_threads() { return 1; }
void hpdl_omp_set_num_threads(int threads) {
  if (context() != Context::Apart) io::defaultTeam = threads > 1 ? 2 : 1;
}
int hpdl_omp_in_parallel() { return 0; }
int hpdl_omp_get_level() { return io::level + (omp_get_level != nullptr ? omp_get_level() : 0); }
int hpdl_omp_get_team_size(int level) { return level >= 0 && level <= hpdl_omp_get_level() ? 1 : -1; }
int hpdl_omp_get_ancestor_thread_num(int level) { return std::min(hpdl_omp_get_team_size(level), 0); }
int hpdl_omp_get_num_procs() {
  return io::once({"omp_get_num_procs", io::role()},
                  [] { return static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN)); });
}
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-macro-parentheses)
