// The program's own calls of MPI. It may start and end MPI for its `local` blocks, and the runtime has to
// outlast both calls. Outside those blocks it is the serial program, so there its calls act as on one rank.
#include "entry/MpiCalls.h"

#include "base/Hooks.h"
#include "entry/Launcher.h"
#include "io/CoveredCall.h"
#include "io/Ordering.h"
#include "memory/Extents.h"
#include "platform/Objects.h"

#include <cstring>
#include <ctime>

namespace hpdl {

bool isSerialCode(const void *caller) {
  if (!job::sharesMpiWorld || context() == Context::Runtime || io::inLocalBlock()) return false;
  static const platform::AddressRange runtime = *platform::objectHolding(&job::sharesMpiWorld);
  return !runtime.holds(caller);
}

/// MPI_COMM_WORLD as serial code knows it.
static MPI_Comm worldOfOne() {
  static const auto world = [] {
    const ContextScope scope(Context::Runtime);
    MPI_Comm copy = MPI_COMM_NULL;
    PMPI_Comm_split(MPI_COMM_SELF, 0, 0, &copy);
    PMPI_Comm_set_errhandler(copy, MPI_ERRORS_ARE_FATAL);
    return copy;
  }();
  return world;
}

MPI_Comm narrowedToOneRank(const char *call, MPI_Comm communicator) {
  if (communicator == MPI_COMM_WORLD) return worldOfOne();
  int size = 1;
  if (communicator != MPI_COMM_NULL) PMPI_Comm_size(communicator, &size);
  if (size > 1)
    fail({}, std::string(call) + " is given a communicator of several ranks outside '#pragma hpdl local'; " +
                 "put the call inside");
  return communicator;
}

namespace {

/// Whether the program has made these calls.
bool hasInitialised = false, hasFinalised = false;

/// Whether the runtime answers such a call in MPI's place, as it does not for its own.
bool standsIn(bool &hasCalled) { return hasCalled = hooks::provideMpi(); }

bool isProgram() { return context() != Context::Runtime; }

/// One that never calls MPI_Init relies on the runtime for that.
bool callsInit() {
  const ContextScope scope(Context::Runtime);
  static const bool starts = platform::programNames("MPI_Init") || platform::programNames("MPI_Init_thread");
  return starts && job::sharesMpiWorld;
}

MPI_Comm holderOfAttributes(MPI_Comm communicator, const void *caller) {
  return communicator == MPI_COMM_WORLD && isSerialCode(caller) ? worldOfOne() : communicator;
}

/// A handle is a pointer in Open MPI, and an int in MPICH.
constexpr std::size_t handleSize = sizeof(std::array<MPI_Comm, 1>);

void narrowToOneRank(const char *name, long &word) {
  MPI_Comm communicator{};
  std::memcpy(&communicator, &word, handleSize);
  communicator = narrowedToOneRank(name, communicator);
  std::memcpy(&word, &communicator, handleSize);
}

template <class... Parameters> constexpr std::size_t countOf(int (*)(Parameters...)) {
  return sizeof...(Parameters);
}

template <std::size_t index, class... Parameters> constexpr bool takesCommunicator(int (*)(Parameters...)) {
  return std::is_same_v<std::tuple_element_t<index, std::tuple<Parameters...>>, MPI_Comm>;
}

template <std::size_t count>
long callAsOneRank(const char *name, void *function, std::array<long, count> words, std::size_t index) {
  // MPI cannot be entered again to fetch a page. Any word may be a buffer.
  for (const long word : words)
    if (const auto extent = context() == Context::Replicated
                                ? memory::findExtent(reinterpret_cast<void *>(word))
                                : std::nullopt)
      hooks::makeCurrent(reinterpret_cast<void *>(word), extent->size);
  const ContextScope scope(Context::Runtime);
  narrowToOneRank(name, words[index]);
  return platform::callWithWords(function, words);
}

} // namespace

HPDL_INTERPOSE(int, MPI_Init, (int *count, char ***words)) {
  return standsIn(hasInitialised) ? MPI_SUCCESS : original()(count, words);
}

HPDL_INTERPOSE(int, MPI_Init_thread, (int *count, char ***words, int required, int *provided)) {
  return standsIn(hasInitialised) ? MPI_Query_thread(provided) : original()(count, words, required, provided);
}

HPDL_INTERPOSE(int, MPI_Finalize, ()) { return standsIn(hasFinalised) ? MPI_SUCCESS : original()(); }

HPDL_INTERPOSE(int, MPI_Initialized, (int *flag)) {
  const int error = original()(flag);
  if (isProgram() && !io::inLocalBlock() && !hasInitialised && callsInit()) *flag = 0;
  return error;
}

HPDL_INTERPOSE(int, MPI_Finalized, (int *flag)) {
  const int error = original()(flag);
  if (isProgram() && !io::inLocalBlock() && hasFinalised) *flag = 1;
  return error;
}

/// The handler holds in `local` blocks too, and for calls that have no communicator.
HPDL_INTERPOSE(int, MPI_Comm_set_errhandler, (MPI_Comm communicator, MPI_Errhandler handler)) {
  if (communicator == MPI_COMM_WORLD && isSerialCode(__builtin_return_address(0)))
    original()(worldOfOne(), handler);
  return original()(communicator, handler);
}

/// The real MPI_COMM_WORLD has MPI's own attributes, and those that `local` blocks have set.
HPDL_INTERPOSE(int, MPI_Comm_get_attr, (MPI_Comm communicator, int key, void *value, int *found)) {
  if (communicator == MPI_COMM_WORLD && job::sharesMpiWorld && isProgram() &&
      original()(worldOfOne(), key, value, found) == MPI_SUCCESS && *found != 0)
    return MPI_SUCCESS;
  return original()(communicator, key, value, found);
}

HPDL_INTERPOSE(int, MPI_Comm_set_attr, (MPI_Comm communicator, int key, void *value)) {
  return original()(holderOfAttributes(communicator, __builtin_return_address(0)), key, value);
}

HPDL_INTERPOSE(int, MPI_Comm_delete_attr, (MPI_Comm communicator, int key)) {
  return original()(holderOfAttributes(communicator, __builtin_return_address(0)), key);
}

HPDL_INTERPOSE(double, MPI_Wtime, ()) {
  if (!job::sharesMpiWorld || context() == Context::Runtime) return original()();
  // Inside `local` too, so that times from inside and outside can be subtracted.
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

HPDL_INTERPOSE(int, MPI_Get_processor_name, (char *name, int *length)) {
  return io::once({symbol, io::role()}, [&] { return original()(name, length); },
                  {io::bytesAt(name, MPI_MAX_PROCESSOR_NAME), io::bytesOf(length)});
}

HPDL_INTERPOSE(int, MPI_Comm_compare, (MPI_Comm first, MPI_Comm second, int *result)) {
  if (first == second || !isSerialCode(__builtin_return_address(0))) return original()(first, second, result);
  return original()(narrowedToOneRank(symbol, first), narrowedToOneRank(symbol, second), result);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and statements.

/// `index` is the place of the communicator among the arguments.
#define HPDL_MPI_AFTER(name, index, preparation)                                                             \
  static_assert(takesCommunicator<index>(PMPI_##name));                                                      \
  HPDL_INTERPOSE_WORDS(                                                                                      \
      MPI_##name, countOf(PMPI_##name), if (isSerialCode(__builtin_return_address(0))) {                     \
        preparation;                                                                                         \
        return callAsOneRank(symbol, reinterpret_cast<void *>(original()), words, index);                    \
      })
#define HPDL_MPI(name, index) HPDL_MPI_AFTER(name, index, )
/// These act outside the process, so only one rank may make them.
#define HPDL_MPI_ALONE(name, index)                                                                          \
  HPDL_MPI_AFTER(name, index, if (context() == Context::Replicated) hooks::continueAlone("calls MPI_" #name))

// clang-format off
HPDL_MPI(Comm_size, 0) HPDL_MPI(Comm_rank, 0) HPDL_MPI(Comm_group, 0) HPDL_MPI(Comm_dup, 0)
HPDL_MPI(Comm_dup_with_info, 0) HPDL_MPI(Comm_idup, 0) HPDL_MPI(Comm_create, 0) HPDL_MPI(Comm_create_group, 0)
HPDL_MPI(Comm_split, 0) HPDL_MPI(Comm_split_type, 0) HPDL_MPI(Intercomm_create, 0) HPDL_MPI(Cart_create, 0)
HPDL_MPI(Graph_create, 0) HPDL_MPI(Dist_graph_create, 0) HPDL_MPI(Dist_graph_create_adjacent, 0)

HPDL_MPI(Send, 5) HPDL_MPI(Bsend, 5) HPDL_MPI(Ssend, 5) HPDL_MPI(Rsend, 5) HPDL_MPI(Recv, 5)
HPDL_MPI(Isend, 5) HPDL_MPI(Ibsend, 5) HPDL_MPI(Issend, 5) HPDL_MPI(Irsend, 5) HPDL_MPI(Irecv, 5)
HPDL_MPI(Send_init, 5) HPDL_MPI(Bsend_init, 5) HPDL_MPI(Ssend_init, 5) HPDL_MPI(Rsend_init, 5)
HPDL_MPI(Recv_init, 5) HPDL_MPI(Sendrecv, 10) HPDL_MPI(Sendrecv_replace, 7)
HPDL_MPI(Probe, 2) HPDL_MPI(Iprobe, 2) HPDL_MPI(Mprobe, 2) HPDL_MPI(Improbe, 2)
HPDL_MPI(Pack, 6) HPDL_MPI(Unpack, 6)

HPDL_MPI(Barrier, 0) HPDL_MPI(Ibarrier, 0) HPDL_MPI(Bcast, 4) HPDL_MPI(Ibcast, 4)
HPDL_MPI(Gather, 7) HPDL_MPI(Igather, 7) HPDL_MPI(Gatherv, 8) HPDL_MPI(Igatherv, 8)
HPDL_MPI(Scatter, 7) HPDL_MPI(Iscatter, 7) HPDL_MPI(Scatterv, 8) HPDL_MPI(Iscatterv, 8)
HPDL_MPI(Allgather, 6) HPDL_MPI(Iallgather, 6) HPDL_MPI(Allgatherv, 7) HPDL_MPI(Iallgatherv, 7)
HPDL_MPI(Alltoall, 6) HPDL_MPI(Ialltoall, 6) HPDL_MPI(Alltoallv, 8) HPDL_MPI(Ialltoallv, 8)
HPDL_MPI(Alltoallw, 8) HPDL_MPI(Ialltoallw, 8)
HPDL_MPI(Reduce, 6) HPDL_MPI(Ireduce, 6) HPDL_MPI(Allreduce, 5) HPDL_MPI(Iallreduce, 5)
HPDL_MPI(Reduce_scatter, 5) HPDL_MPI(Ireduce_scatter, 5)
HPDL_MPI(Reduce_scatter_block, 5) HPDL_MPI(Ireduce_scatter_block, 5)
HPDL_MPI(Scan, 5) HPDL_MPI(Iscan, 5) HPDL_MPI(Exscan, 5) HPDL_MPI(Iexscan, 5)

HPDL_MPI_ALONE(Comm_spawn, 5) HPDL_MPI_ALONE(Comm_spawn_multiple, 6)
HPDL_MPI_ALONE(Comm_accept, 3) HPDL_MPI_ALONE(Comm_connect, 3)
HPDL_MPI_ALONE(Win_create, 4) HPDL_MPI_ALONE(Win_allocate, 3) HPDL_MPI_ALONE(Win_allocate_shared, 3)
HPDL_MPI_ALONE(Win_create_dynamic, 1)
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

} // namespace hpdl
