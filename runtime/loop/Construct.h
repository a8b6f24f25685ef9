// An `independent` loop or a `single`, while the ranks share it.
#pragma once

#include "dynamic/Tickets.h"
#include "loop/Code.h"
#include "loop/Containers.h"
#include "plan/Merger.h"

namespace hpdl {

class Construct {
public:
  /// Collective.
  Construct(Code &code, Prepared &prepared, Arrays &arrays);

  /// This rank's next chunk, if it has one.
  const Chunk *next();
  /// Collective.
  void finish();
  /// Collective. The second half of finish(), for when an iteration has ended the program.
  void deliver();

  Place place() const { return code_.site().place; }
  /// Whether its end will touch this block.
  bool delivers(const Block &block) const { return prepared_.delivers.overlaps(block.addresses()); }

private:
  bool advance();
  bool advanceAroundInterior();
  /// Collective. Replaces the parts of a plan on demand that depend on who ran what.
  void replan();

  Code &code_;
  Prepared &prepared_;
  std::optional<Merger> merger_;
  std::optional<Containers> containers_;
  std::optional<Tickets> tickets_;
  std::optional<Snapshot> snapshot_;
  Chunk chunk_{};
  /// What is left to run on each side of the interior.
  std::array<Run, 2> edges_{};
  int rank_;
  Int iterations_ = 0;
};

} // namespace hpdl
