#include "PlayedJob.h"
#include "plan/Uses.h"

namespace hpdl::test {
namespace {

/// The bytes that the first access covers in iterations `first` to `last`, by array.
std::map<int, Region> bytesOf(const std::string &lines, PlayedRank &rank, const std::vector<Int> &arguments,
                              Int first, Int last) {
  const Footprint footprint = parseFootprint("independent 1 f\n" + lines);
  EXPECT_EQ(footprint.error, "");
  Evaluator evaluator(footprint, arguments, rank);
  Iterations iterations = allIterations({last - first + 1, 1, 1});
  iterations[0].base = first;
  const Uses uses(evaluator, iterations);
  std::map<int, Region> result;
  for (const Use &use : uses.all())
    result[static_cast<int>(std::ranges::find(rank.blocks, uses.blocks()[use.block]) -
                            rank.blocks.begin())] |= use.pattern.region();
  return result;
}

class Footprints : public testing::Test {
protected:
  Footprints() {
    for (int k = 0; k < 3; ++k) rank.allocate(1000, Storage::Heap, 0);
  }

  std::map<int, Region> read(const std::string &place, Int first, Int last, Int shift = 0) {
    return bytesOf("pointer a\npointer b\nindex i from 0 step 1\nread 8 at " + place + "\n", rank,
                   {rank.at(0) + shift, rank.at(1)}, first, last);
  }

  static std::map<int, Region> in(int array, std::vector<hpdl::Run> elements) {
    for (hpdl::Run &run : elements) run = {8 * run.begin, 8 * run.end};
    return {{array, Region(std::move(elements))}};
  }

  PlayedRank rank;
};

TEST_F(Footprints, TheHeadingKeepsAnyFileName) {
  const Footprint footprint =
      parseFootprint("single 12 my dir/a#b.c\nobject x.y\nscratch 4 at x.y, 0 must # x.y\neffects\n");
  EXPECT_EQ(footprint.error, "");
  EXPECT_EQ(footprint.file, "my dir/a#b.c");
  EXPECT_EQ(footprint.line, 12);
  EXPECT_EQ(footprint.arguments, (std::vector{true, false}));
  EXPECT_EQ(footprint.accesses.at(0).text, "x.y");
  EXPECT_TRUE(footprint.effects);
}

TEST_F(Footprints, MalformedTextIsAnErrorThatQuotesTheLine) {
  for (const std::string line :
       {"read 8 at q, 0", "read 8 at n, 0", "read 8 at p, (1", "read 8 at p, p + 1", "read 8 at p, 0 shiny",
        "update mean f64 at p, 0", "axis 1, 1 block", "let x = min(1)", "read 8 at p,"})
    EXPECT_NE(parseFootprint("plain 1 f\npointer p\nint n\n" + line).error.find(line), std::string::npos)
        << line;
}

TEST_F(Footprints, WrappingIndicesReachOnlyAHalo) {
  EXPECT_EQ(read("a, 8*mod(i + 999, 1000)", 0, 249), in(0, {{0, 249}, {999, 1000}}));
  EXPECT_EQ(read("a, 8*select(eq(i, 0), 999, i - 1)", 0, 249), in(0, {{0, 249}, {999, 1000}}));
  EXPECT_EQ(read("a, 8*select(lt(i + 1, 1000), i + 1, 0)", 750, 999), in(0, {{0, 1}, {751, 1000}}));
}

TEST_F(Footprints, AGuardLeavesOutIterations) {
  EXPECT_EQ(read("a, 8*i when lt(i, 7)", 0, 499), in(0, {{0, 7}}));
}

TEST_F(Footprints, ATableOfOffsetsGivesItsRange) {
  rank[1][0] = -2;
  rank[1][1] = 3;
  EXPECT_EQ(read("a, 8*(i + load_i64(b, 8*range(0, 1, 1)))", 10, 19), in(0, {{8, 23}}));
  EXPECT_EQ(read("a, 8*load_i64(b, 8*i)", 10, 19), in(0, {{0, 1000}}));
}

TEST_F(Footprints, LeftoversInALocalTableDecideNothing) {
  rank.blocks[1].storage = Storage::Stack;
  EXPECT_EQ(read("a, 8*load_i64(b, 8*?)", 0, 9), in(0, {{0, 1000}}));
}

TEST_F(Footprints, RowsAreFollowedAndNullOnesSkipped) {
  rank[0][1] = rank.at(1);
  rank[0][2] = rank.at(2) + 80;
  auto expected = in(1, {{0, 3}});
  expected.merge(in(2, {{10, 13}}));
  EXPECT_EQ(read("load_pointer(a, 8*i - 8), 8*range(0, 2, 1)", 0, 4), expected);
}

TEST_F(Footprints, ALoadOutsideItsArrayMeansThatTheAccessDoesNotHappen) {
  EXPECT_TRUE(read("a, 8*load_i64(b, 8000)", 0, 9).empty());
}

TEST_F(Footprints, PointersJustOutsideAnArrayBelongToIt) {
  EXPECT_EQ(read("a, -8*i - 8", 0, 9, 8000), in(0, {{990, 1000}}));
  EXPECT_EQ(read("a, 8*i", 1, 10, -8), in(0, {{0, 10}}));
}

} // namespace
} // namespace hpdl::test
