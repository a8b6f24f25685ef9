// The governor, in jobs whose clocks advance only as the tests say.
#include "RunningRank.h"

#include <gtest/gtest.h>

namespace hpdl::test {
namespace {

constexpr Int microsecond = 1000, length = 64;
const std::string sweep = "independent 1 f\npointer a\npointer b\nindex i from 1 step 1\n"
                          "read 8 at a, 8*i - 8\nread 8 at a, 8*i + 8\nwrite 8 at b, 8*i must\n";

/// A stencil that is compared with a plain one.
class Stencil {
public:
  explicit Stencil(RunningRank &rank) : rank_(rank), a_(rank.allocate(length)), b_(rank.allocate(length)) {
    rank.program.governor.start();
  }

  /// Returns the number of steps that were shared. A shared step takes `latency` more than its iterations.
  Int run(Int steps, Duration perIteration, Duration latency) {
    Int shared = 0;
    for (Int step = 0; step < steps; ++step, std::swap(a_, b_), std::swap(plainA_, plainB_)) {
      const Int before = rank_.iterations;
      RunningRank::latency = latency;
      rank_.loop(sweep, {addressOf(a_.data()), addressOf(b_.data())}, length - 2, [&](Int t) {
        b_[t + 1] = (a_[t] + 3 * a_[t + 2] + t) % 1009;
        RunningRank::time += perIteration;
      });
      for (Int t = 0; t < length - 2; ++t) plainB_[t + 1] = (plainA_[t] + 3 * plainA_[t + 2] + t) % 1009;
      shared += rank_.iterations - before < length - 2 ? 1 : 0;
    }
    rank_.close();
    EXPECT_TRUE(std::ranges::equal(a_, plainA_));
    return shared;
  }

private:
  RunningRank &rank_;
  std::span<Int> a_, b_;
  std::vector<Int> plainA_ = std::vector<Int>(length), plainB_ = plainA_;
};

class Governing : public testing::Test {
protected:
  void SetUp() override { unsetenv("HPDL_SHARE"); }
};

TEST_F(Governing, ALoopThatGainsStaysShared) {
  RunningRank::runJob(3, [](RunningRank &rank) {
    EXPECT_EQ(Stencil(rank).run(500, 100 * microsecond, 1000 * microsecond), 500);
    EXPECT_EQ(rank.program.governor.note(), "");
  });
}

TEST_F(Governing, ALoopThatLosesCostsLittleMoreThanSerially) {
  RunningRank::runJob(3, [](RunningRank &rank) {
    constexpr Int steps = 3000, perIteration = 10 * microsecond;
    const Duration start = RunningRank::time;
    Stencil(rank).run(steps, perIteration, 2000 * microsecond);
    EXPECT_LT(RunningRank::time - start, steps * (length - 2) * perIteration * 10 / 9);
    EXPECT_NE(rank.program.governor.note().find("sharing it has cost more than it saved"), std::string::npos);
  });
}

TEST_F(Governing, ALoopThatLosesMuchInEachRunPausesSoon) {
  RunningRank::runJob(2, [](RunningRank &rank) {
    EXPECT_EQ(Stencil(rank).run(10, 100 * microsecond, 200'000 * microsecond), 3);
  });
}

TEST_F(Governing, ALoopIsSharedAgainWhenItsWorkGrows) {
  RunningRank::runJob(4, [](RunningRank &rank) {
    Stencil stencil(rank);
    EXPECT_LT(stencil.run(300, microsecond, 1000 * microsecond), 100);
    EXPECT_GT(stencil.run(500, 200 * microsecond, 1000 * microsecond), 400);
  });
}

TEST_F(Governing, TheFirstRunsOfNewPlansMayBeSlow) {
  RunningRank::runJob(2, [](RunningRank &rank) {
    constexpr Int planes = 16;
    const std::string fill = "independent 1 f\npointer a\nindex i from 0 step 1\nwrite 8 at a, 8*i must\n";
    const std::span<Int> cube = rank.allocate(planes * length);
    rank.program.governor.start();
    for (Int run = 0; run < 10 * planes; ++run) {
      const std::span<Int> plane = cube.subspan(run % planes * length, length);
      RunningRank::latency = run < planes ? 4000 * microsecond : 0;
      rank.loop(fill, {addressOf(plane.data())}, length, [&](Int t) {
        plane[t] = run;
        RunningRank::time += microsecond;
      });
    }
    EXPECT_EQ(rank.iterations, 10 * planes * length / 2);
  });
}

TEST_F(Governing, ATinyLoopIsNotTriedAgain) {
  RunningRank::runJob(2, [](RunningRank &rank) {
    Stencil stencil(rank);
    EXPECT_LT(stencil.run(200, 10, 100 * microsecond), 100);
    RunningRank::time += 1'000'000'000 * microsecond;
    EXPECT_EQ(stencil.run(3000, 10, 100 * microsecond), 0);
  });
}

TEST_F(Governing, ADynamicLoopWithMuchOverheadIsCutIntoWholeChunks) {
  RunningRank::runJob(2, [](RunningRank &rank) {
    const std::string fill =
        "independent 1 f\npointer a\nindex i from 0 step 1\nwrite 8 at a, 8*i must\nschedule dynamic 3\n";
    const std::span<Int> array = rank.allocate(length);
    rank.program.governor.start();
    RunningRank::latency = 4000 * microsecond;
    std::vector<std::string> ways;
    for (int run = 0; run < 80; ++run) {
      bool isFirst = true;
      ways.push_back(rank.loop(fill, {addressOf(array.data())}, length, [&](Int t) {
        EXPECT_TRUE(!isFirst || t % 3 == 0);
        if (std::exchange(isFirst, false)) RunningRank::time += 10000 * microsecond;
        array[t] = t;
      }));
    }
    EXPECT_TRUE(ways.front().starts_with("dynamic")) << ways.front();
    EXPECT_TRUE(ways.back().starts_with("static")) << ways.back();
  });
}

TEST_F(Governing, ALoopThatHasNeverBeenSharedIsSeldomPlanned) {
  RunningRank::runJob(2, [](RunningRank &rank) {
    const std::string fill =
        "independent 1 f\npointer a\nindex i from 0 step 1 at_most 32\nwrite 8 at a, 8*i must\n";
    const std::span<Int> array = rank.allocate(length);
    rank.program.governor.start();
    const auto isShared = [&](Int count) {
      return !rank.loop(fill, {addressOf(array.data())}, count, [&](Int t) { array[t] = t; })
                  .starts_with("serial");
    };
    for (int run = 0; run < 200; ++run) EXPECT_FALSE(isShared(length));
    EXPECT_LT(rank.program.constructs, 20);
    int waited = 0;
    while (waited < 200 && !isShared(32)) ++waited;
    EXPECT_LE(waited, 100);
    for (int run = 0; run < 4; ++run) EXPECT_EQ(isShared(run % 2 == 0 ? length : 32), run % 2 != 0);
  });
}

TEST_F(Governing, AlwaysMeansAlways) {
  setenv("HPDL_SHARE", "always", 1);
  RunningRank::runJob(
      2, [](RunningRank &rank) { EXPECT_EQ(Stencil(rank).run(300, 1, 1000 * microsecond), 300); });
}

} // namespace
} // namespace hpdl::test
