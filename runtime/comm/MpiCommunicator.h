// The back end of real jobs.
#pragma once

#include "comm/Communicator.h"

namespace hpdl {

/// A process has at most one.
class MpiCommunicator final : public Communicator {
public:
  /// The ranks that give the same number make up this communicator. If any gives another than 0, there is
  /// also a bridge: see Bridge.h.
  void initialise(std::uint64_t program = 0);
  /// Collective. Ends MPI, if it was started.
  void finalise();
  /// Collective. From now on rank 0 is a job of one rank, and all that the others may do is to finalise.
  void dissolve();
  /// Has MPI end every rank, if it is running.
  void abortThroughMpi(int status);

  std::unique_ptr<Datatype> describe(std::span<const Strip> strips) override;
  [[noreturn]] void abort(int status) override;

private:
  class Derived;
  class Bridge;

  std::uintptr_t startMessage(Lane lane, int tag, const Message &message) override;
  bool isComplete(std::uintptr_t handle) override;
  std::optional<Arrival> probe(Lane lane, int tag) override;
  void pause(std::chrono::nanoseconds waited) override;

  bool running_ = false;
  /// MPICH complains on standard error of any datatype that MPI_Finalize finds.
  std::list<Derived *> datatypes_;
};

} // namespace hpdl
