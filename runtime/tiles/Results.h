// The reductions of a batch. Their results are known only once the edges have run. Until then the program is
// given guesses, with which it should go on to the next step.
#pragma once

#include "tiles/Batch.h"

namespace hpdl::tiles {

/// A variable that one run of a loop reduces into.
struct Reduced {
  const Access *access;
  Address address;
};
std::vector<Reduced> reducedBy(const Footprint &footprint, std::span<const Int> arguments);

class Results {
public:
  using Value = std::array<std::byte, 2 * sizeof(long double)>;

  /// For a run of a loop that is recorded, or runs in tiles.
  void guess(std::span<const Reduced> variables) const;
  /// The guesses have not kept a loop going.
  void guessAgain();

  void startBatch(std::size_t sweeps);
  /// Around some iterations of a sweep. What they add counts only if the rank owns them.
  void beginChunk(std::size_t number, const Batch::Part &part, Run chunk, std::span<const Reduced> variables);
  void endChunk(std::span<const Reduced> variables);
  /// Before any chunk of a run, while the variables hold the program's values.
  void beginRun(std::span<const Reduced> variables);
  /// Collective. Stores the true results. Returns false if they may depend on the order of the iterations.
  bool finish(std::size_t number, const Batch::Part &part, std::span<const Reduced> variables,
              Communicator *comm);
  /// The results of the batch's first step are the next guesses.
  void endBatch();

private:
  /// What one rank has found for one reduction: before its tiles, in them, and after them.
  struct Partial {
    Value start;
    std::array<Value, 3> parts;
  };

  Partial &partialOf(std::size_t number, std::span<const Reduced> variables, std::size_t reduction);

  std::map<const Access *, Value> guesses_, firstResults_;
  int attempts_ = 0;
  std::vector<Value> starts_;
  /// By sweep and reduction.
  std::vector<std::vector<Partial>> partials_;
  /// Of the running chunk; null if it does not count.
  std::vector<Value *> targets_;
};

} // namespace hpdl::tiles
