// Keeps FFTW's wisdom, which is its record of the plans that it has chosen, the same on all ranks.
// docs/internals/transforms.md explains it.
#pragma once

#include "comm/Communicator.h"
#include "fftw/Problem.h"

namespace hpdl::fftw {

class Wisdom {
public:
  explicit Wisdom(const Library &library) : library_(library) {}

  /// This rank has timed a plan on its own.
  void becomePrivate() { isPrivate_ = true; }
  /// Collective. Gives every rank that of rank 0, if any rank's may differ.
  void agree(Communicator &comm);
  /// Collective. Rank 0 times the problem, and every rank takes its choice.
  void time(Communicator &comm, const Problem &problem);

  /// The program's wisdom ought to have this problem, but it is timed only if the program looks.
  void owe(const Problem &problem);
  /// Times those problems. With a communicator it is collective.
  void settle(Communicator *comm);
  void forgetDebts();

  /// Collective. Runs `plan` with wisdom of the runtime's own in place of the program's, so that neither can
  /// change the other's plans. Rank 0 first runs `time`, unless that is empty.
  void planApart(Communicator &comm, const std::function<void()> &time, const std::function<void()> &plan);

private:
  std::string text() const;
  void replace(const std::string &wisdom) const;
  void share(Communicator &comm);

  const Library &library_;
  std::atomic<bool> isPrivate_ = false;
  std::mutex mutex_;
  std::vector<Problem> debts_;
  std::string own_;
};

} // namespace hpdl::fftw
