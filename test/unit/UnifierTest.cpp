#include "profile/Unifier.h"

#include <algorithm>
#include <bit>
#include <gtest/gtest.h>
#include <map>
#include <random>
#include <set>

namespace hpdl::observe {
namespace {

using Keys = std::vector<std::string>;

/// Plays every rank. A receive whose message has not been sent throws.
class PlayedTree final : public Link {
public:
  struct Load {
    /// The longest chain of messages that it has waited for.
    int steps = 0;
    int messages = 0;
    std::size_t bytes = 0;
  };

  explicit PlayedTree(const std::vector<Keys> &keys) : results(keys.size()), loads(keys.size()) {
    const int size = static_cast<int>(keys.size());
    std::vector<Unifier> ranks;
    ranks.reserve(size);
    for (int rank = 0; rank < size; ++rank) ranks.emplace_back(rank, size, keys[rank]);
    for (rank_ = size - 1; rank_ >= 0; --rank_) ranks[rank_].goUp(*this);
    for (rank_ = 0; rank_ < size; ++rank_) results[rank_] = ranks[rank_].comeDown(*this);
    EXPECT_TRUE(underWay_.empty());
  }

  void send(int to, std::string bytes) override {
    const int step = ++loads[rank_].steps;
    EXPECT_TRUE(underWay_.try_emplace({rank_, to}, std::move(bytes), step).second);
  }

  std::string receive(int from) override {
    const auto [bytes, step] = underWay_.at({from, rank_});
    underWay_.erase({from, rank_});
    Load &load = loads[rank_];
    load = {std::max(load.steps + 1, step), load.messages + 1, load.bytes + bytes.size()};
    return bytes;
  }

  std::vector<Unified> results;
  std::vector<Load> loads;

private:
  int rank_ = 0;
  std::map<std::pair<int, int>, std::pair<std::string, int>> underWay_;
};

void expectEveryNumberLeadsBackToItsKey(const std::vector<Keys> &keys) {
  const PlayedTree tree(keys);
  std::set<std::string> all;
  for (const Keys &own : keys) all.insert(own.begin(), own.end());
  const Keys &table = tree.results[0].keys;
  ASSERT_EQ(table, Keys(all.begin(), all.end()));
  for (std::size_t rank = 0; rank < keys.size(); ++rank) {
    Keys found;
    for (std::uint32_t number : tree.results[rank].numbers) found.push_back(table.at(number));
    ASSERT_EQ(found, keys[rank]) << "on rank " << rank << " of " << keys.size();
  }
}

TEST(Unifier, RanksThatMeetKeysInDifferentOrdersAgreeOnTheirNumbers) {
  std::mt19937 random(1);
  for (int size : {1, 2, 3, 7, 64, 1000, 4097}) {
    std::vector<Keys> keys(size);
    for (int rank = 0; rank < size; ++rank) {
      for (unsigned count = random() % 12; count > 0; --count)
        keys[rank].push_back("main/loop " + std::to_string(random() % 40));
      if (random() % 5 == 0) keys[rank].push_back("only on " + std::to_string(rank));
      std::ranges::shuffle(keys[rank], random);
    }
    expectEveryNumberLeadsBackToItsKey(keys);
  }
}

TEST(Unifier, KeysMayBeEmptyRepeatedOrBinary) {
  const std::string binary("a\0\xff", 3);
  expectEveryNumberLeadsBackToItsKey({{}, {"", "a", "a"}, {}, {binary, ""}, {std::string(70000, 'x')}});
  expectEveryNumberLeadsBackToItsKey({{}, {}, {}});
}

TEST(Unifier, StepsAndTheBusiestRanksLoadGrowWithTheLogarithmOfTheRanks) {
  constexpr unsigned size = 10000;
  constexpr int levels = std::bit_width(size - 1);
  const PlayedTree tree(std::vector<Keys>(size, {"heat.c:10", "heat.c:20", "heat.c:30"}));
  const std::size_t oneTable = PlayedTree({{}, tree.results[0].keys}).loads[0].bytes;
  for (const PlayedTree::Load &load : tree.loads) {
    ASSERT_LE(load.steps, 2 * levels);
    ASSERT_LE(load.messages, levels);
    ASSERT_LE(load.bytes, levels * oneTable);
  }
}

} // namespace
} // namespace hpdl::observe
