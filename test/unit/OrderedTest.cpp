#include "RunningRank.h"

#include "plan/Dependences.h"
#include <gtest/gtest.h>

#include <random>

namespace hpdl::test {
namespace {

constexpr Int margin = 3;

/// Sets the width of stages for as long as it lives.
struct Width {
  explicit Width(Int width) { setenv("HPDL_PIPELINE_WIDTH", std::to_string(width).c_str(), 1); }
  ~Width() { unsetenv("HPDL_PIPELINE_WIDTH"); }
};

/// A nest over the inside of a grid, in any direction, which reads and writes a few elements near its own.
struct Stencil {
  struct Point {
    Int row, column;
  };

  Stencil(std::mt19937 &random, Int height, Int width) : width(width) {
    const auto near = [&](Int reach) { return static_cast<Int>(random() % (2 * reach + 1)) - reach; };
    for (const int loop : {0, 1}) {
      const Int extent = (loop == 0 ? height : width) - 2 * margin, size = random() % 4 == 0 ? 2 : 1;
      step[loop] = random() % 2 == 0 ? size : -size;
      first[loop] = step[loop] > 0 ? margin : margin + extent - 1;
      count[loop] = ceilDiv(extent, size);
    }
    for (unsigned k = random() % 3; k < 3; ++k) reads.push_back({near(margin), near(random() % 3)});
    writes.push_back({0, 0});
    if (random() % 3 == 0) writes.push_back({near(2), near(2)});
    skips = random() % 2 == 0;
  }

  std::string footprint() const {
    std::string text = "independent 1 f\npointer a\nobject r\nordered\n";
    for (const int loop : {0, 1})
      text += std::string("index ") + "ij"[loop] + " from " + std::to_string(first[loop]) + " step " +
              std::to_string(step[loop]) + "\n";
    const auto place = [&](Point point) {
      return " 8 at a, " + std::to_string(8 * width) + "*i + 8*j + " + std::to_string(8 * at(0, 0, point));
    };
    for (const Point point : reads) text += "read" + place(point) + " must\n";
    for (const Point point : writes) text += "write" + place(point) + (skips ? "\n" : " must\n");
    return text + "reduce greater i64 at r, 0\nwith 8 at r, 8\n";
  }

  Int at(Int i, Int j, Point point) const { return (i + point.row) * width + j + point.column; }
  Int atIteration(Int t, Int u, Point point) const {
    return at(first[0] + t * step[0], first[1] + u * step[1], point);
  }

  /// There are few values, so extremes tie, and elements get their old values back.
  void run(std::span<Int> a, std::array<Int, 2> &best, Int t, Int u) const {
    Int value = t + u / 3;
    for (const Point point : reads) value = 2 * value + a[atIteration(t, u, point)];
    if (value % 31 > best[0]) best = {value % 31, t * count[1] + u};
    if (skips && value % 7 < 2) return;
    for (const Point point : writes) a[atIteration(t, u, point)] = value++ % 3;
  }

  Int width;
  std::array<Int, 2> first{}, step{}, count{};
  std::vector<Point> reads, writes;
  bool skips;
};

void runRandomSweeps(RunningRank &rank, unsigned seed) {
  std::mt19937 random(seed);
  const Int height = 2 * margin + 1 + random() % 40, width = 2 * margin + 1 + random() % 60;
  const std::span<Int> a = rank.allocate(height * width);
  std::vector<Int> plain(a.size());
  for (int sweep = 0; sweep < 6; ++sweep) {
    const char *const formats[] = {"block", "cyclic 50", "whole"};
    if (random() % 3 == 0)
      rank.touch("decompose 1 f\npointer a\nspread at a, 0\naxis ?, 8 " + std::string(formats[random() % 3]) +
                     "\n",
                 {addressOf(a.data())});
    const Stencil stencil(random, height, width);
    for (int repeat = 0; repeat < 2; ++repeat) {
      std::array<Int, 2> shared{0, -1}, serial = shared;
      const std::string how =
          rank.nest(stencil.footprint(), {addressOf(a.data()), addressOf(&shared), sizeof shared},
                    stencil.count[0], stencil.count[1], [&](Int t, Int u) { stencil.run(a, shared, t, u); });
      for (Int t = 0; t < stencil.count[0]; ++t)
        for (Int u = 0; u < stencil.count[1]; ++u) stencil.run(plain, serial, t, u);
      EXPECT_FALSE(how.starts_with("serial")) << "seed " << seed << ": " << how;
      EXPECT_EQ(shared, serial) << "seed " << seed << ":\n" << stencil.footprint();
    }
  }
  rank.close();
  EXPECT_TRUE(std::ranges::equal(a, plain)) << "seed " << seed;
}

class Ordered : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(OnRanks, Ordered, testing::Values(2, 3, 7, 13));

TEST_P(Ordered, RandomSweepsGiveThePlainResults) {
  for (unsigned seed = 0; seed < 15; ++seed) {
    const Width width(1 + seed % 5 * 4);
    RunningRank::runJob(GetParam(),
                        [&](RunningRank &rank) { runRandomSweeps(rank, 100 * GetParam() + seed); });
  }
}

TEST_P(Ordered, ACounterFillsItsSlotsInOrderAndLeavesTheSkippedOnes) {
  RunningRank::runJob(GetParam(), [](RunningRank &rank) {
    std::mt19937 random(7);
    const std::span<Int> out = rank.allocate(1000);
    std::vector<Int> plain(out.size());
    for (int round = 0; round < 12; ++round) {
      const Int n = 1 + random() % 900, every = 1 + random() % 9;
      Int shared = random() % 100, serial = shared;
      const auto body = [&](std::span<Int> to, Int &count, Int i) {
        if (i % every != 0) return;
        if (i % 5 != round % 5) to[count] = i + count;
        ++count;
      };
      const std::string how =
          rank.loop("independent 1 f\npointer out\nint n\nobject count\nordered\nindex i from 0 step 1\n"
                    "read 8 at count, 0 total\nplace 8 at out, 8*range(n, ?, 1)\n",
                    {addressOf(out.data()), shared, addressOf(&shared), sizeof shared}, n,
                    [&](Int i) { body(out, shared, i); });
      for (Int i = 0; i < n; ++i) body(plain, serial, i);
      EXPECT_TRUE(how.starts_with("scan")) << how;
      EXPECT_EQ(shared, serial);
    }
    rank.close();
    EXPECT_TRUE(std::ranges::equal(out, plain));
  });
}

TEST(Pipelines, TheReachAndTheSkewAreThoseOfAllPairsOfIterations) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    const Stencil stencil(random, 2 * margin + 1 + random() % 8, 2 * margin + 1 + random() % 8);
    const Access read{.verb = Verb::Read, .width = 8, .text = ""},
        write{.verb = Verb::Write, .width = 8, .text = ""};
    std::vector<AffineAccess> forms;
    // For each element: the iterations that touch it, and whether they write it.
    std::map<Int, std::vector<std::tuple<Int, Int, bool>>> users;
    for (const bool writes : {false, true})
      for (const Stencil::Point point : writes ? stencil.writes : stencil.reads) {
        const Affine offset{{8 * stencil.width * stencil.step[0], 8 * stencil.step[1]},
                            Values::of(8 * stencil.atIteration(0, 0, point))};
        forms.push_back({writes ? &write : &read,
                         {hpdl::Run{0, stencil.count[0]}, hpdl::Run{0, stencil.count[1]}},
                         0,
                         {offset}});
        for (Int t = 0; t < stencil.count[0]; ++t)
          for (Int u = 0; u < stencil.count[1]; ++u)
            users[stencil.atIteration(t, u, point)].emplace_back(t, u, writes);
      }
    Dependences expected;
    for (const auto &[element, all] : users)
      for (const auto &[t, u, writes] : all)
        for (const auto &[laterT, laterU, laterWrites] : all) {
          if (laterT <= t || !(writes || laterWrites)) continue;
          expected.rows = std::max(expected.rows, laterT - t);
          expected.skew = std::max(expected.skew, ceilDiv(u - laterU, laterT - t));
          expected.rewrites |= writes && laterWrites;
        }
    const Dependences found = findDependences(forms);
    EXPECT_EQ(std::tuple(found.rows, found.skew, found.rewrites),
              std::tuple(expected.rows, expected.skew, expected.rewrites))
        << stencil.footprint();
  }
}

TEST(Pipelines, ASweepSendsEachEdgeOnceAndInStrips) {
  constexpr Int columns = 100, sweeps = 3;
  const Width width(25);
  for (const int ranks : {3, 32}) {
    const auto totals = RunningRank::runJob(ranks, [&](RunningRank &rank) {
      const Address a = addressOf(rank.allocate((10 * ranks + 1) * columns).data());
      for (Int sweep = 0; sweep < sweeps; ++sweep)
        rank.nest("independent 1 f\npointer a\nordered\nindex i from 1 step 1\nindex j from 0 step 1\n"
                  "read 8 at a, 800*i + 8*j - 800 must\nwrite 8 at a, 800*i + 8*j must\n",
                  {a}, 10 * ranks, columns, [](Int, Int) {});
    });
    EXPECT_EQ(totals[1].messages, sweeps * 4);
    EXPECT_EQ(totals[1].bytes, sweeps * 8 * columns);
  }
}

} // namespace
} // namespace hpdl::test
