#include "RunningRank.h"

#include <gtest/gtest.h>

#include <random>

namespace hpdl::test {
namespace {

const std::string arrays = "pointer a\npointer b\n", index = "index i from 0 step 1\n",
                  loop = "independent 1 f\n" + arrays + "int k\nobject r\n" + index;

/// A reduction's value, and the place of an extreme.
using Result = std::array<Int, 2>;

/// A loop over 0 <= i < n, for two arrays of n elements and a number 0 < k < n.
struct Kernel {
  const char *accesses;
  void (*body)(std::span<Int> a, std::span<Int> b, Int k, Result &r, Int i);
};

const Kernel kernels[] = {
    {"write 8 at a, 8*i must\n", [](auto a, auto, Int k, Result &, Int i) { a[i] = (i * k) % 101; }},
    {"read 8 at b, 8*max(i - 1, 0)\nread 8 at b, 8*i\nwrite 8 at a, 8*i must\n",
     [](auto a, auto b, Int, Result &, Int i) { a[i] = (b[std::max<Int>(i - 1, 0)] + b[i]) % 1009; }},
    {"read 8 at b, 8*mod(i, k)\nwrite 8 at a, 8*i\n",
     [](auto a, auto b, Int k, Result &, Int i) {
       if (b[i % k] % 2 != 0) a[i] = i;
     }},
    {"read 8 at b, 8*range(0, k, 1)\nread 8 at b, 8*i\nwrite 8 at a, 8*i must\n",
     [](auto a, auto b, Int k, Result &, Int i) { a[i] = (b[k - i % k] + b[i]) % 1009; }},
    {"read 8 at b, 8*i\nwrite 8 at a, 8*?\n",
     [](auto a, auto b, Int k, Result &, Int i) { a[(i + k) % std::ssize(a)] = b[i]; }},
    {"read 8 at b, 8*i\nupdate sum i64 at a, 8*?\n",
     [](auto a, auto b, Int k, Result &, Int i) { a[b[i] % k] += 1; }},
    {"read 8 at a, 8*i\nreduce sum i64 at r, 0\n", [](auto a, auto, Int, Result &r, Int i) { r[0] += a[i]; }},
    {"read 8 at a, 8*i\nreduce greater i64 at r, 0\nwith 8 at r, 8\n",
     [](auto a, auto, Int, Result &r, Int i) {
       if (a[i] > r[0]) r = {a[i], i};
     }},
    {"read 8 at a, 8*i\nscratch 8 at r, 0 must uniform\n",
     [](auto a, auto, Int, Result &r, Int i) { r[0] = a[i]; }},
    // Where ranks meet at an element, this one is undone.
    {"read 8 at b, 8*i\nwrite 8 at a, 8*? read_modify_write\nwrite 8 at b, 8*i\nreduce sum i64 at r, 0\n",
     [](auto a, auto b, Int k, Result &r, Int i) {
       a[k % 2 == 0 ? i : i % k] += 1;
       r[0] += b[i]++;
     }},
    // Integer products cannot be combined, so this one runs serially.
    {"update product i64 at a, 8*div(i, 3)\n",
     [](auto a, auto, Int, Result &, Int i) { a[i / 3] *= i % 7 == 0 ? 0 : 1; }},
};

const char *const schedules[] = {"", "", "schedule static\n", "schedule cyclic 5\n", "schedule dynamic 37\n"};
const char *const formats[] = {"block", "cyclic 16", "whole"};

/// Every rank draws the same program from the seed, and also runs it on plain arrays.
void runRandomProgram(RunningRank &rank, unsigned seed) {
  std::mt19937 random(seed);
  const Int n = 40 + random() % 3000;
  std::array spread{rank.allocate(n), rank.allocate(n)};
  std::array plain{std::vector<Int>(n), std::vector<Int>(n)};
  for (int step = 0; step < 25; ++step) {
    const unsigned first = random() % 2;
    const std::span<Int> a = spread[first], b = spread[1 - first];
    const Int k = 1 + random() % (n - 1);
    switch (random() % 8) {
    case 0:
      rank.touch("decompose 1 f\npointer a\nspread at a, 0\naxis ?, 8 " + std::string(formats[random() % 3]) +
                     "\n",
                 {addressOf(a.data())});
      break;
    case 1:
      rank.touch("plain 1 f\npointer a\nint k\nread 8 at a, 8*k\n", {addressOf(a.data()), k});
      EXPECT_EQ(a[k], plain[first][k]) << "seed " << seed;
      break;
    case 2:
      rank.close();
      EXPECT_EQ(a[k]++, plain[first][k]++) << "seed " << seed;
      break;
    default:
      const Kernel &kernel = kernels[random() % std::size(kernels)];
      Result shared{7, -1}, serial = shared;
      rank.loop(loop + kernel.accesses + schedules[random() % std::size(schedules)],
                {addressOf(a.data()), addressOf(b.data()), k, addressOf(&shared), sizeof shared}, n,
                [&](Int i) { kernel.body(a, b, k, shared, i); });
      for (Int i = 0; i < n; ++i) kernel.body(plain[first], plain[1 - first], k, serial, i);
      EXPECT_EQ(shared, serial) << "seed " << seed << ": " << kernel.accesses;
    }
  }
  rank.close();
  for (const int array : {0, 1})
    EXPECT_TRUE(std::ranges::equal(spread[array], plain[array])) << "seed " << seed;
}

class Programs : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Executors, Programs, testing::Values(1, 2, 3, 7, 16));

TEST_P(Programs, RandomLoopsAndClosingsGiveThePlainResults) {
  for (unsigned seed = 0; seed < 12; ++seed)
    RunningRank::runJob(GetParam(),
                        [&](RunningRank &rank) { runRandomProgram(rank, 100 * GetParam() + seed); });
}

TEST(Executors, EachKindOfLoopGetsItsOwn) {
  RunningRank::runJob(4, [](RunningRank &rank) {
    const std::span<Int> a = rank.allocate(400), b = rank.allocate(400);
    const auto chosen = [&](const std::string &kind, const std::string &lines) {
      const std::string text = rank.loop(kind + " 1 f\n" + arrays + index + lines,
                                         {addressOf(a.data()), addressOf(b.data())}, 400, [](Int) {});
      return rank.program.comm.rank() == 1 ? text : "";
    };
    const auto onSecondRank = [&](const std::string &text) {
      return rank.program.comm.rank() == 1 ? text : "";
    };
    EXPECT_EQ(chosen("plain", "read 8 at a, 8*i\n"), onSecondRank("replicated"));
    EXPECT_EQ(chosen("independent", "write 8 at a, 8*i must\n"),
              onSecondRank("static, within iterations 100 to 200"));
    EXPECT_EQ(chosen("independent", "read 8 at a, 8*i - 8\nread 8 at a, 8*i + 8\nwrite 8 at b, 8*i must\n"),
              onSecondRank("overlapped, iterations 100 to 200, of which 101 to 199 run first"));
    EXPECT_EQ(chosen("independent", "read 8 at a, 8*i\nschedule dynamic 9\n"),
              onSecondRank("dynamic, in chunks of 9"));
    EXPECT_EQ(
        chosen("independent", "update product i64 at a, 8*? # a[k]\n"),
        onSecondRank("serial, since 'a[k]' is updated in ways that cannot be combined [ClashingUpdates]"));
  });
}

TEST(Executors, ADynamicLoopRunsEachIterationOnce) {
  std::atomic<Int> total = 0;
  RunningRank::runJob(7, [&](RunningRank &rank) {
    for (int run = 0; run < 3; ++run)
      rank.loop("independent 1 f\n" + index + "schedule dynamic 3\n", {}, 100, [](Int) {});
    total += rank.iterations;
  });
  EXPECT_EQ(total, 300);
}

TEST(Executors, AStencilSendsOnlyItsHaloHoweverManyRanksThereAre) {
  constexpr Int steps = 5;
  const std::string sweep = "independent 1 f\n" + arrays + index +
                            "read 8 at a, 8*i - 8\nread 8 at a, 8*i + 8\nwrite 8 at b, 8*i must\n";
  for (const int ranks : {4, 64}) {
    const auto totals = RunningRank::runJob(ranks, [&](RunningRank &rank) {
      Address a = addressOf(rank.allocate(40 * ranks).data()),
              b = addressOf(rank.allocate(40 * ranks).data());
      for (Int step = 0; step <= steps; ++step, std::swap(a, b))
        rank.loop(sweep, {a, b}, 40 * ranks, [](Int) {});
    });
    EXPECT_EQ(totals[1].messages, 2 * steps);
    EXPECT_EQ(totals[1].bytes, 2 * steps * 8);
  }
}

} // namespace
} // namespace hpdl::test
