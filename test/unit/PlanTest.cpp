#include "PlayedJob.h"

#include <bit>
#include <cmath>

namespace hpdl::test {
namespace {

const std::string two = "pointer a\npointer b\n",
                  loop = "independent 1 f\n" + two + "index i from 0 step 1\n";
const std::string rowsOfA = "a, 512*i + 8*range(0, 63, 1)", rowsOfB = "b, 512*i + 8*range(0, 63, 1)";

/// Two arrays of 64 x 64 elements on four ranks.
class Plans : public testing::Test {
protected:
  Plans() {
    job.allocate(4096);
    job.allocate(4096);
  }

  std::string
  run(const std::string &text, Int count = 64, const PlayedJob::Body &body = [](PlayedRank &, Int, Int) {}) {
    return job.run(text, PlayedJob::firstArrays(2), {count, 1, 1}, body);
  }

  void decompose(const std::string &array, const std::string &rows, const std::string &columns) {
    run("decompose 1 f\n" + two + "spread at " + array + ", 0\naxis 64, 512 " + rows + "\naxis 64, 8 " +
        columns + "\n");
  }

  void expectEverywhere(int array, Int element, Int value) {
    run("plain 1 f\n" + two + "read 8 at " + (array == 0 ? "a, " : "b, ") + std::to_string(8 * element) +
        "\n");
    for (PlayedRank &rank : job.ranks) EXPECT_EQ(rank[array][element], value);
  }

  PlayedJob job{4};
};

TEST_F(Plans, AHaloMovesOnceUntilItIsWrittenAgain) {
  const std::string fill = loop + "write 8 at " + rowsOfA + "\n";
  const std::string sweep =
      loop + "read 8 at a, 512*(i + range(-1, 1, 1)) + 8*range(0, 63, 1)\nwrite 8 at " + rowsOfB + "\n";
  for (int step = 0; step < 2; ++step) {
    run(fill);
    EXPECT_EQ(job.bytesMoved, 0);
    run(sweep);
    EXPECT_EQ(job.bytesMoved, 6 * 512);
    run(sweep);
    EXPECT_EQ(job.bytesMoved, 0);
  }
}

TEST_F(Plans, TheOldHomeKeepsItsCopy) {
  decompose("a", "block", "whole");
  run(loop + "write 8 at " + rowsOfA + "\n");
  decompose("a", "whole", "block");
  EXPECT_EQ(job.bytesMoved, 3 * 8192);
  decompose("a", "whole", "block");
  EXPECT_EQ(job.bytesMoved, 0);
  decompose("a", "block", "whole");
  EXPECT_EQ(job.bytesMoved, 0);
}

TEST_F(Plans, IterationsRunWhereTheirWritesLive) {
  decompose("a", "cyclic 2", "whole");
  for (const char *row : {"i", "63 - i", "3*i + 1"}) {
    run(loop + "write 8 at a, 512*(" + row + ") + 8*range(1, 62, 1)\n", 20);
    EXPECT_EQ(job.bytesMoved, 0) << row;
  }
  decompose("b", "block", "whole");
  run(loop + "write 8 at b, 8*i\n", 3000);
  EXPECT_EQ(job.bytesMoved, 0);
  EXPECT_EQ(job.iterations, (std::vector<Int>{1024, 1024, 952, 0}));
  run(loop + "update sum i64 at b, 512*div(i + 1, 2)\n", 100);
  EXPECT_EQ(job.bytesMoved, 0);
}

TEST_F(Plans, IterationsDoNotFollowAnAccessThatNeverHappens) {
  decompose("a", "block", "whole");
  decompose("b", "cyclic 2", "whole");
  run(loop + "write 8 at a, 512*i when 0\nwrite 8 at " + rowsOfB + "\n");
  EXPECT_EQ(job.bytesMoved, 0);
}

TEST_F(Plans, ALongLoopOverOneRanksDataIsStillShared) {
  decompose("a", "block", "whole");
  run(loop + "write 8 at a, 8*i\n", 400);
  EXPECT_EQ(job.iterations, (std::vector<Int>{100, 100, 100, 100}));
}

TEST_F(Plans, BytesThatNoIterationChangedKeepEachRanksOwnValue) {
  for (PlayedRank &rank : job.ranks) rank[0][5] = rank.at(1);
  run(loop + "write 8 at a, 8*?\n", 64, [](PlayedRank &rank, Int i, Int) { rank[0][6 + i] = i + 1; });
  expectEverywhere(0, 69, 64);
  for (PlayedRank &rank : job.ranks) EXPECT_EQ(rank[0][5], rank.at(1));
}

TEST_F(Plans, AnUpdateThatMeetsNoOtherIsNotRounded) {
  for (PlayedRank &rank : job.ranks) rank[0][40] = std::bit_cast<Int>(1e17);
  run(loop + "update sum f64 at a, 8*?\n", 64, [](PlayedRank &rank, Int i, Int) {
    if (i == 40) rank[0][i] = std::bit_cast<Int>(std::bit_cast<double>(rank[0][i]) - 1e17 + 0.1);
  });
  expectEverywhere(0, 40, std::bit_cast<Int>(0.1));
}

TEST_F(Plans, UpdatesThatCannotCombineAreSharedOnlyIfRanksNeverMeet) {
  EXPECT_EQ(run(loop + "update product i64 at a, 8*i\nupdate sum i64 at a, 8*i\n"), "");
  EXPECT_NE(run(loop + "update product i64 at a, 8*mod(i, 3)\n"), "");
  EXPECT_NE(run(loop + "update sum i64 at a, 8*?\nupdate xor i64 at a, 8*?\n"), "");
}

TEST_F(Plans, AWriteThatSteersItsOwnFootprintIsNotShared) {
  EXPECT_NE(run(loop + "write 8 at a, 8*i alters_loads\nread 8 at b, 8*load_i64(a, 16)\n"), "");
  EXPECT_EQ(run(loop + "write 8 at a, 8*i alters_loads\nread 8 at b, 8*load_i64(a, 1600)\n"), "");
}

TEST_F(Plans, ATemporaryEndsAsTheLastIterationLeftIt) {
  for (const char *extent : {"0 must", "8*? uniform"}) {
    run(loop + "schedule cyclic 5\nscratch 8 at a, " + extent + "\n", 64,
        [](PlayedRank &rank, Int i, Int) { rank[0][0] = 63 - i; });
    expectEverywhere(0, 0, 0);
  }
  EXPECT_NE(run(loop + "scratch 8 at a, 8*range(0, i, 1)\n"), "");
}

TEST_F(Plans, TiesGoAsInTheSerialLoopUnderEverySchedule) {
  for (const char *schedule : {"static", "cyclic 1", "cyclic 7"})
    for (const Int top : {Int{0}, noLow}) {
      for (PlayedRank &rank : job.ranks) {
        std::fill_n(rank[0], 5, noLow);
        rank[0][4] = 57;
      }
      run(loop + "schedule " + schedule +
              "\nreduce greater i64 at a, 0\nwith 8 at a, 8\nreduce greater_equal i64 at a, 16\n"
              "with 8 at a, 24\nreduce last_index i64 at a, 32\n",
          64, [&](PlayedRank &rank, Int i, Int) {
            if (i % 9 != 3) return;
            Int *a = rank[0];
            if (top > a[0]) std::tie(a[0], a[1]) = std::pair(top, i);
            if (top >= a[2]) std::tie(a[2], a[3]) = std::pair(top, i);
            a[4] = i;
          });
      expectEverywhere(0, 1, top == noLow ? noLow : 3);
      expectEverywhere(0, 3, 57);
      expectEverywhere(0, 4, 57);
    }
}

TEST_F(Plans, TheStartOfASumCountsOnceThoughRanksAreIdle) {
  for (PlayedRank &rank : job.ranks) rank[0][0] = 100;
  run(loop + "reduce sum i64 at a, 0\n", 2, [](PlayedRank &rank, Int i, Int) { rank[0][0] += i + 1; });
  expectEverywhere(0, 0, 103);
}

TEST(PlansAtScale, OneRankOfManyDealsOnlyWithItsNeighbours) {
  // Planning never touches the array, so it need not exist.
  constexpr Ranks ranks{40000, 65536};
  constexpr Int count = Int{1} << 30;
  PlayedRank rank;
  const Block block{4096, 8 * count, Storage::Heap};
  rank.blocks.push_back(block);
  rank.states[block.start] = State::initial(block);
  const auto plan = [&](const std::string &access) {
    Plan made = planConstruct(parseFootprint("independent 1 f\npointer a\nindex i from 0 step 1\n" + access),
                              {&block.start, 1}, {count, 1, 1}, ranks, rank);
    rank.states[block.start] = made.changes.at(0).second;
    return made;
  };
  plan("write 8 at a, 8*i\n");
  const Plan halo =
      plan("schedule static\nread 8 at a, 8*mod(i + range(-1, 1, 1) + 1073741824, 1073741824)\n");
  EXPECT_EQ(halo.before.sends.size(), 2U);
  EXPECT_EQ(halo.before.receives.size(), 2U);
  EXPECT_LE(rank.state(block).weight(), 6U);
}

} // namespace
} // namespace hpdl::test
