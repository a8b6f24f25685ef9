#include "comm/MpiCommunicator.h"

#include "comm/Bridge.h"
#include "platform/Interpose.h"
#include "platform/Process.h"

#include <algorithm>
#include <cstring>
#include <mpi.h>
#include <sched.h>
#include <thread>
#include <unistd.h>

namespace hpdl {
namespace {

using namespace std::chrono_literals;

constexpr int laneCount = static_cast<int>(Lane::Count);
/// By lane, and then the same for the bridge.
std::array<MPI_Comm, std::size_t{2} * laneCount> lanes;

bool isFinalising = false;

/// A request is a pointer in Open MPI, and an int in MPICH.
constexpr std::size_t requestSize = sizeof(std::array<MPI_Request, 1>);
static_assert(requestSize <= sizeof(std::uintptr_t));

MPI_Datatype commit(std::span<const Strip> strips) {
  std::vector<int> lengths;
  std::vector<MPI_Aint> offsets;
  std::vector<MPI_Datatype> types;
  const auto add = [&](std::int64_t start, std::int64_t length, MPI_Datatype type) {
    lengths.push_back(static_cast<int>(length));
    offsets.push_back(start - strips[0].start);
    types.push_back(type);
  };
  // Making a datatype costs more than listing a few runs.
  constexpr std::int64_t worthAType = 8;
  for (const auto &[start, length, stride, count] : strips) {
    HPDL_ASSERT(count * length <= largestMessage);
    if (count < worthAType) {
      for (std::int64_t k = 0; k < count; ++k) add(start + k * stride, length, MPI_BYTE);
    } else {
      add(start, 1, MPI_DATATYPE_NULL);
      MPI_Type_create_hvector(static_cast<int>(count), static_cast<int>(length), stride, MPI_BYTE,
                              &types.back());
    }
  }
  MPI_Datatype whole = MPI_DATATYPE_NULL;
  MPI_Type_create_struct(static_cast<int>(types.size()), lengths.data(), offsets.data(), types.data(),
                         &whole);
  MPI_Type_commit(&whole);
  for (MPI_Datatype &type : types)
    if (type != MPI_BYTE) MPI_Type_free(&type);
  return whole;
}

} // namespace

#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 40200000
// In MPI_Finalize, these versions close UCX's connections and then wait for the launcher. Over TCP, a closing
// needs an answer, which a rank that waits there never gives, so the job hangs. Every message has been
// awaited by then, and UCX drops the connections with its worker, after that wait.
HPDL_INTERPOSE(void *, ucp_disconnect_nb, (void *endpoint)) {
  return isFinalising ? nullptr : original()(endpoint);
}
#endif

class MpiCommunicator::Derived final : public Datatype {
public:
  Derived(MpiCommunicator &comm, std::span<const Strip> strips)
      : type(commit(strips)), comm_(comm), entry_(comm.datatypes_.insert(comm.datatypes_.end(), this)) {}
  ~Derived() override {
    const auto held = comm_.lock();
    if (type != MPI_DATATYPE_NULL) MPI_Type_free(&type);
    comm_.datatypes_.erase(entry_);
  }

  MPI_Datatype type;

private:
  MpiCommunicator &comm_;
  std::list<Derived *>::iterator entry_;
};

/// It shares its owner's lock, since only one thread at a time may be inside MPI.
class MpiCommunicator::Bridge final : public Communicator {
public:
  Bridge(MpiCommunicator &owner, int rank, int size) : owner_(owner) { join(rank, size, 0); }

  std::unique_ptr<Datatype> describe(std::span<const Strip> strips) override {
    return owner_.describe(strips);
  }
  [[noreturn]] void abort(int status) override { owner_.abort(status); }

private:
  static Lane own(Lane lane) { return static_cast<Lane>(static_cast<int>(lane) + laneCount); }

  std::uintptr_t startMessage(Lane lane, int tag, const Message &message) override {
    const auto held = owner_.lock();
    return owner_.startMessage(own(lane), tag, message);
  }
  bool isComplete(std::uintptr_t handle) override {
    const auto held = owner_.lock();
    return owner_.isComplete(handle);
  }
  std::optional<Arrival> probe(Lane lane, int tag) override {
    const auto held = owner_.lock();
    return owner_.probe(own(lane), tag);
  }
  /// Another thread would take the core from the program.
  void pause(std::chrono::nanoseconds waited) override {
    static thread_local const bool firstThread = platform::isFirstThread();
    owner_.pause(firstThread ? waited : longWait);
  }

  MpiCommunicator &owner_;
};

void MpiCommunicator::initialise(std::uint64_t program) {
  // Page faults on other threads call MPI, one at a time.
  int provided = 0, rank = 0, size = 0, *largestTag = nullptr, found = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void *>(&largestTag), &found);
  MPI_Comm own = MPI_COMM_WORLD;
  std::uint64_t anyServes = 0;
  MPI_Allreduce(&program, &anyServes, 1, MPI_UINT64_T, MPI_BOR, MPI_COMM_WORLD);
  if (anyServes != 0) {
    auto &all = *new std::vector<std::uint64_t>(size);
    MPI_Allgather(&program, 1, MPI_UINT64_T, all.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD);
    programsOfRanks = all;
    for (MPI_Comm &lane : std::span(lanes).last(laneCount)) MPI_Comm_dup(MPI_COMM_WORLD, &lane);
    bridge = new Bridge(*this, rank, size);
    MPI_Comm_split(MPI_COMM_WORLD, static_cast<int>(std::ranges::find(all, program) - all.begin()), rank,
                   &own);
    MPI_Comm_rank(own, &rank);
    MPI_Comm_size(own, &size);
  }
  for (MPI_Comm &lane : std::span(lanes).first(laneCount)) MPI_Comm_dup(own, &lane);
  running_ = true;
  join(rank, size, *largestTag);
}

void MpiCommunicator::finalise() {
  if (!running_) return;
  // For good: a service is still open if an iteration has ended the program.
  lock().release();
  leave();
  for (Derived *datatype : datatypes_) MPI_Type_free(&datatype->type);
  running_ = false;
  isFinalising = true;
  MPI_Finalize();
}

void MpiCommunicator::dissolve() {
  leave();
  if (isRoot()) becomeOnlyRank();
}

std::unique_ptr<Datatype> MpiCommunicator::describe(std::span<const Strip> strips) {
  const auto held = lock();
  return std::make_unique<Derived>(*this, strips);
}

std::uintptr_t MpiCommunicator::startMessage(Lane lane, int tag, const Message &message) {
  HPDL_ASSERT(running_);
  const auto *derived = static_cast<const Derived *>(message.datatype);
  const int count = derived != nullptr ? 1 : static_cast<int>(message.size);
  MPI_Datatype type = derived != nullptr ? derived->type : MPI_BYTE;
  MPI_Request request = MPI_REQUEST_NULL;
  if (message.incoming)
    MPI_Irecv(message.start, count, type, message.peer, tag, lanes[static_cast<int>(lane)], &request);
  else
    MPI_Isend(message.start, count, type, message.peer, tag, lanes[static_cast<int>(lane)], &request);
  std::uintptr_t handle = 0;
  std::memcpy(&handle, &request, requestSize);
  return handle;
}

bool MpiCommunicator::isComplete(std::uintptr_t handle) {
  MPI_Request request = MPI_REQUEST_NULL;
  std::memcpy(&request, &handle, requestSize);
  int complete = 0;
  MPI_Test(&request, &complete, MPI_STATUS_IGNORE);
  return complete != 0;
}

std::optional<Communicator::Arrival> MpiCommunicator::probe(Lane lane, int tag) {
  int arrived = 0, size = 0;
  MPI_Status status;
  if (running_) MPI_Iprobe(MPI_ANY_SOURCE, tag, lanes[static_cast<int>(lane)], &arrived, &status);
  if (arrived == 0) return std::nullopt;
  MPI_Get_count(&status, MPI_BYTE, &size);
  return Arrival{status.MPI_SOURCE, size};
}

void MpiCommunicator::pause(std::chrono::nanoseconds waited) {
  // A system call takes longer than a short message does.
  if (waited < 20us) return;
  // With more ranks than cores, the rank that this one waits for may need the core.
  if (waited < longWait)
    sched_yield();
  else
    std::this_thread::sleep_for(50us);
}

void MpiCommunicator::abortThroughMpi(int status) {
  if (running_) MPI_Abort(MPI_COMM_WORLD, status);
}

void MpiCommunicator::abort(int status) {
  setContext(Context::Runtime);
  // A launcher ends the job when a rank fails. MPI_Abort adds a banner and can overtake this rank's last
  // output.
  if (status == 0) abortThroughMpi(0);
  _exit(status);
}

} // namespace hpdl
