// What every executor that shares out a plan's iterations does before them, between them and after them.
#pragma once

#include "execute/ContainerChanges.h"
#include "execute/Executor.h"
#include "execute/Undo.h"
#include "fftw/Columns.h"
#include "plan/Merger.h"

namespace hpdl {

class SharedLoop : public Executor {
public:
  const Chunk *next() final;
  Obstacle finish() final;
  void giveUp(Reason why) final;
  bool survivesExceptions() const final { return undo_.restoresAll(); }
  bool needsReturnPoint() const final { return needsReturnPoint_; }
  bool hasEffects() const final { return effects_; }
  void interrupt() final;
  bool delivers(const Block &block) const final { return cached_.delivers.overlaps(block.addresses()); }

protected:
  /// Fetches the data, and makes the twins of a plan that is not dynamic.
  explicit SharedLoop(Launch &launch);

  /// Moves to this rank's next chunk, or from an empty one to its first. Returns false when there is none.
  virtual bool advance(Chunk &chunk) = 0;
  /// Collective, before the results are delivered.
  virtual void beforeDelivery() {}
  /// The chunks so far were a trial, and memory is as it was before them.
  void forgetChunks();
  /// As in "iterations 0 to 500", for the outermost loop.
  std::string describeIterations() const;

  Communicator &comm_;
  Arrays &arrays_;
  Statement &statement_;
  CachedPlan &cached_;
  std::optional<Merger> merger_;

private:
  void deliver();
  Int deliverMerges();
  Int deliverReductions();

  const bool effects_;
  Undo undo_;
  std::optional<Snapshot> restored_;
  std::optional<ContainerChanges> containers_;
  std::optional<fftw::ColumnQueue> columns_;
  /// Why this rank thinks that the construct must be undone, and after the delivery, why all ranks do.
  std::atomic<Reason> failure_ = Reason::None;
  Chunk chunk_{};
  Int iterations_ = 0;
  bool needsReturnPoint_ = false;
};

} // namespace hpdl
