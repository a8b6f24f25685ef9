// Follows a description through the program's memory, to the bytes that a save holds.
#pragma once

#include "checkpoint/Description.h"
#include "coherence/Arrays.h"

#include <optional>
#include <set>

namespace hpdl::checkpoint {

/// One dataset: these addresses, end to end. Their order and lengths are the same on every rank.
struct Item {
  std::string name, type;
  std::vector<Run> runs;
  Int bytes = 0;
  /// It is on the stack, or holds pointers, or may do. That is found out only before the first step.
  bool mayHaveLeftovers = false;
};

struct Contents {
  std::vector<Item> items;
  /// What is not plain data, in the order of the walk: where pointers lead, lengths, and streams' formats.
  std::vector<Int> links;
};

/// What the pointers led to when the loop began. A later run repeats the code before the loop, and finds the
/// same things in the same order, so a pointer is saved as a place in this list.
class Origins {
public:
  Origins(Arrays &arrays, const Description &description);

  /// Names and sizes, which must be the same in a run that resumes.
  const std::vector<std::pair<std::string, Int>> &sizes() const { return sizes_; }
  /// All that the loop changes or reads, as it was found at first. It can be taken once.
  std::vector<Item> takeStartingItems() { return std::move(starting_); }
  Contents collect(const Description &description) const;
  /// Sets the pointers, lengths and formats, and returns the items that are then to be read.
  std::vector<Item> relink(const Description &description, const std::vector<Int> &links) const;

  struct Target {
    Int pointer;
    Run extent;
  };

private:
  Arrays &arrays_;
  std::vector<Target> targets_;
  /// The start of each extent whose contents the loop may change.
  std::set<Int> followed_;
  std::vector<std::pair<std::string, Int>> sizes_;
  std::vector<Item> starting_;
};

} // namespace hpdl::checkpoint
