// Gives the keys that ranks have met, each in its own order, numbers that are the same on every rank.
#pragma once

#include "comm/Communicator.h"

#include <cstdint>
#include <string>
#include <vector>

namespace hpdl::observe {

/// A rank's place in a binomial tree whose root is rank 0. A parent's rank is lower than its children's.
struct TreeNode {
  TreeNode(int rank, int size);

  /// -1 for the root.
  int parent;
  /// Those with the smallest subtrees first.
  std::vector<int> children;
};

/// Carries bytes between a parent and a child, in order.
class Link {
public:
  virtual ~Link() = default;
  virtual void send(int to, std::string bytes) = 0;
  virtual std::string receive(int from) = 0;
};

struct Unified {
  /// The common number of each of this rank's keys.
  std::vector<std::uint32_t> numbers;
  /// On rank 0, all keys, sorted, which is the order of their numbers.
  std::vector<std::string> keys;
};

/// Tables merge on their way up the tree, and each child gets back the numbers of its own table. So a rank
/// handles at most log P tables each way, none of which has a key twice. It needs no MPI, so a test can play
/// every rank.
class Unifier {
public:
  Unifier(int rank, int size, std::vector<std::string> keys) : node_(rank, size), own_(std::move(keys)) {}

  void goUp(Link &link);
  Unified comeDown(Link &link);

private:
  using Table = std::vector<std::string>;

  TreeNode node_;
  Table own_, merged_;
  std::vector<Table> ofChildren_;
};

/// Collective. Both halves, over the job's ranks.
Unified unify(Communicator &comm, std::vector<std::string> keys);

} // namespace hpdl::observe
