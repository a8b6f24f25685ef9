// Plays every rank of a job in one process, each with its own copy of the program's arrays.
#pragma once

#include "plan/Merger.h"
#include "plan/Reducer.h"

#include <cstring>
#include <deque>
#include <functional>
#include <gtest/gtest.h>

namespace hpdl::test {

class PlayedRank final : public Store {
public:
  std::deque<std::vector<Int>> arrays;
  std::vector<Block> blocks;
  std::map<Address, State> states;

  Int *operator[](std::size_t array) { return arrays[array].data(); }
  Address at(std::size_t array) const { return blocks[array].start; }

  void allocate(Int length, Storage storage, Int fill) {
    // The spare element keeps a pointer past one array out of the next.
    const Block block{addressOf(arrays.emplace_back(length + 1, fill).data()), 8 * length, storage};
    blocks.push_back(block);
    states[block.start] = State::initial(block);
  }

  std::optional<Block> find(Address address) override {
    for (const Block &block : blocks)
      if (block.addresses().holds(address)) return block;
    return std::nullopt;
  }
  void fetch(const Block &block, const Region &region) override {
    EXPECT_FALSE(state(block).stale.overlaps(region));
  }
  bool anySpreadIn(const Region &) override { return true; }
  void fetchAllIn(const Region &) override { ADD_FAILURE() << "an access was not placed"; }
  bool load(Address address, void *to, Int size) override {
    return find(address) && std::memcpy(to, bytesAt(address), size) != nullptr;
  }
  const fftw::Plan *fftPlan(Address) override { return nullptr; }
  const State &state(const Block &block) override { return states.at(block.start); }
};

class PlayedJob {
public:
  using Arguments = std::function<std::vector<Int>(PlayedRank &)>;
  using Body = std::function<void(PlayedRank &, Int, Int)>;

  explicit PlayedJob(int size) : ranks(size) {}

  std::deque<PlayedRank> ranks;
  /// Since the last call of run().
  Int bytesMoved = 0;
  std::vector<Int> iterations;

  /// Stack arrays start with different leftovers on each rank.
  void allocate(Int length, Storage storage = Storage::Heap) {
    for (Int leftover = 0; PlayedRank & rank : ranks)
      rank.allocate(length, storage, storage == Storage::Stack ? leftover++ : 0);
  }

  /// Arrays 0, 1, ... as the footprint's first arguments.
  static Arguments firstArrays(int count) {
    return [count](PlayedRank &rank) {
      std::vector<Int> arguments(count);
      for (int k = 0; k < count; ++k) arguments[k] = rank.at(k);
      return arguments;
    };
  }

  /// Returns the plan's obstacle, if it has one.
  std::string run(const std::string &text, const Arguments &arguments, Counts counts = {1, 1, 1},
                  const Body &body = {}) {
    const Footprint footprint = parseFootprint(text);
    EXPECT_EQ(footprint.error, "");
    const int size = static_cast<int>(ranks.size());
    bytesMoved = 0;
    iterations.assign(size, 0);
    std::deque<Plan> plans;
    for (int r = 0; r < size; ++r) {
      const std::vector<Int> values = arguments(ranks[r]);
      if (footprint.kind == Footprint::Kind::Plain)
        plans.push_back(planReplicated(footprint, values, counts, {r, size}, ranks[r]));
      else if (footprint.kind == Footprint::Kind::Decompose)
        plans.push_back(planDecompose(footprint, values, {r, size}, ranks[r]));
      else
        plans.push_back(planConstruct(footprint, values, counts, {r, size}, ranks[r]));
      EXPECT_EQ(plans[r].obstacle.text(), plans[0].obstacle.text());
      EXPECT_EQ(plans[r].digest, plans[0].digest);
    }
    if (plans[0].obstacle) return plans[0].obstacle.text();
    exchange([&](int r) { return plans[r].before; });
    for (int r = 0; r < size; ++r)
      for (auto &[block, state] : plans[r].changes) ranks[r].states[block.start] = state;
    if (plans[0].schedule) iterate(plans, body);
    return "";
  }

private:
  void iterate(std::deque<Plan> &plans, const Body &body) {
    std::deque<Merger> mergers;
    std::deque<Reducer> reducers;
    for (int r = 0; r < std::ssize(plans); ++r) {
      mergers.emplace_back(plans[r].merges, r);
      Reducer &reducer = reducers.emplace_back(plans[r].reductions, r);
      reducer.start();
      for (Chunk chunk{}; plans[r].schedule->advance(r, chunk);) {
        reducer.beforeChunk(chunk[0].begin);
        for (Int t = chunk[0].begin; t < chunk[0].end; ++t)
          for (Int u = chunk[1].begin; u < chunk[1].end; ++u, ++iterations[r]) body(ranks[r], t, u);
        reducer.afterChunk(chunk[0].begin);
      }
    }
    exchange([&](int r) { return mergers[r].announce(); });
    exchange([&](int r) { return mergers[r].pack(); });
    for (Merger &merger : mergers) merger.apply();
    exchange([&](int r) { return plans[r].after; });
    if (plans[0].reductions.items.empty()) return;
    std::vector<std::span<std::byte>> records;
    records.reserve(reducers.size());
    for (Reducer &reducer : reducers) records.push_back(reducer.contribution());
    for (std::size_t width = 1; width < records.size(); width *= 2)
      for (std::size_t r = 0; r + width < records.size(); r += 2 * width)
        reducers[r].merge(records[r], records[r + width]);
    for (Reducer &reducer : reducers) reducer.finish(records[0]);
  }

  /// Each send must meet a receive of the same length.
  void exchange(const std::function<Transfers(int)> &transfersOf) {
    std::vector<Transfers> all;
    std::map<std::pair<int, int>, std::vector<std::byte>> messages;
    for (int from = 0; from < std::ssize(ranks); ++from)
      for (const auto &[to, parts] : all.emplace_back(transfersOf(from)).sends)
        for (const Part &part : parts)
          for (Run run : part.region.runs())
            std::copy_n(bytesAt(part.start + run.begin), run.size(),
                        std::back_inserter(messages[{from, to}]));
    for (int to = 0; to < std::ssize(ranks); ++to)
      for (const auto &[from, parts] : all[to].receives) {
        ASSERT_NE(from, to);
        const std::vector<std::byte> &message = messages[{from, to}];
        Int used = 0;
        for (const Part &part : parts)
          for (Run run : part.region.runs()) {
            ASSERT_LE(used + run.size(), std::ssize(message)) << "rank " << to << " waits for " << from;
            std::copy_n(&message[used], run.size(), bytesAt(part.start + run.begin));
            used += run.size();
          }
        ASSERT_EQ(used, std::ssize(message));
        bytesMoved += used;
        messages.erase({from, to});
      }
    ASSERT_TRUE(messages.empty()) << "nobody receives a message";
  }
};

} // namespace hpdl::test
