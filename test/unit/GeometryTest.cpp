#include "geometry/Layout.h"
#include "geometry/Pattern.h"

#include <bitset>
#include <gtest/gtest.h>
#include <random>
#include <set>

namespace hpdl {
namespace {

class Geometry : public testing::Test {
protected:
  using Run = hpdl::Run;

  Int pick(Int low, Int high) { return low + static_cast<Int>(random_() % (high - low + 1)); }

  Region someRegion() {
    std::vector<Run> runs(pick(0, 12));
    for (Run &run : runs) {
      run.begin = pick(0, 90);
      run.end = run.begin + pick(0, 7);
    }
    return Region(runs);
  }

  Values someValues() {
    Box box{.base = pick(-20, 20)};
    for (Int axes = pick(0, 2); axes > 0; --axes) box.extend(pick(-9, 9), pick(1, 4));
    return {{box}};
  }

  static std::set<Int> members(const Values &values) {
    constexpr Int margin = 1 << 14;
    std::set<Int> all;
    const Region region = Pattern(values, margin, 1, 2 * margin, false).region();
    for (Run run : region.runs())
      for (Int x = run.begin; x < run.end; ++x) all.insert(x - margin);
    return all;
  }

  static bool holds(const Values &values, Int x) {
    return !Pattern(values, -x, 1, 1, false).region().empty();
  }

private:
  std::mt19937 random_{1};
};

TEST_F(Geometry, RegionsActAsSetsOfBytes) {
  for (int round = 0; round < 500; ++round) {
    const Region a = someRegion(), b = someRegion(), either = a | b, both = a & b, only = a - b;
    for (Int x = 0; x < 100; ++x) {
      const hpdl::Run byte{x, x + 1};
      ASSERT_EQ(either.overlaps(byte), a.overlaps(byte) || b.overlaps(byte));
      ASSERT_EQ(both.overlaps(byte), a.overlaps(byte) && b.overlaps(byte));
      ASSERT_EQ(only.overlaps(byte), a.overlaps(byte) && !b.overlaps(byte));
    }
    ASSERT_EQ(only | both, a);
  }
}

TEST_F(Geometry, StridedRegionsActAsSetsOfBytes) {
  constexpr Int size = 2048;
  using Bits = std::bitset<size>;
  const auto someSet = [&] {
    Box box{.base = pick(0, 200)};
    for (const Int largest : {12, 40, 150})
      if (pick(0, 2) > 0) box.extend(pick(0, 1) == 0 ? largest : pick(1, largest), pick(1, 9));
    const Int width = pick(1, 8);
    Bits bits;
    for (Int k = 0; k < width; ++k) bits.set(box.base + k);
    for (const auto [stride, count] : box.axes())
      for (Int k = 1; k < count; ++k) bits |= bits << stride;
    return std::pair{regionOf(box, width), bits};
  };
  for (int round = 0; round < 600; ++round) {
    auto [region, bits] = someSet();
    for (int step = 0; step < 8; ++step) {
      const auto [other, otherBits] = someSet();
      const Int choice = pick(0, 5);
      region = choice < 3 ? region | other : choice < 5 ? region - other : other & region;
      bits = choice < 3 ? bits | otherBits : choice < 5 ? bits & ~otherBits : bits & otherBits;
      const Int grain = step % 2 == 0 ? 1 : pick(2, 50), byte = pick(0, size - 1);
      std::vector<hpdl::Run> runs;
      for (Int x = 0; x < size; ++x) {
        if (!bits[x]) continue;
        if (runs.empty() || x - runs.back().end >= grain) runs.push_back({x, x});
        runs.back().end = x + 1;
      }
      ASSERT_EQ(region.runs(grain), runs) << "in round " << round;
      ASSERT_EQ(region.bytes(), bits.count());
      ASSERT_EQ(region.hull(), Region(runs).hull());
      ASSERT_EQ(region.runAround(byte).holds(byte), bits[byte]);
      ASSERT_TRUE(region.covers(Region(region.runAround(byte))));
      ASSERT_EQ(region == Region(runs), region.bytes() == Region(runs).bytes());
    }
  }
}

TEST_F(Geometry, RegionsKeepTheirStrides) {
  constexpr Int side = 100000, row = 8 * side, plane = row * side;
  Region cube;
  for (int corner = 0; corner < 8; ++corner) {
    Box box{.base = corner % 2 * 8 + corner / 2 % 2 * row + corner / 4 * plane};
    for (const Int stride : {Int{8}, row, plane}) box.extend(2 * stride, side / 2);
    cube |= regionOf(box, 8);
    ASSERT_LE(cube.weight(), 4);
  }
  EXPECT_EQ(cube, Region(hpdl::Run{0, plane * side}));

  Region history;
  for (Int level = 0; level < 100; ++level)
    history |= Region(hpdl::Run{level * row + 8, (level + 1) * row - 8});
  EXPECT_EQ(history.weight(), 1);
}

TEST_F(Geometry, ArithmeticIncludesEveryTrueValueAndNoOtherWhenExact) {
  using Unsigned = std::uint64_t;
  using Result = std::optional<Int>;
  struct Operation {
    const char *name;
    Values (*onSets)(const Values &, const Values &);
    Result (*onNumbers)(Int, Int);
  };
  const Operation operations[] = {
      {"+", values::add, [](Int a, Int b) -> Result { return a + b; }},
      {"-", values::subtract, [](Int a, Int b) -> Result { return a - b; }},
      {"*", values::multiply, [](Int a, Int b) -> Result { return a * b; }},
      {"div", values::divide, [](Int a, Int b) { return b == 0 ? Result() : a / b; }},
      {"mod", values::remainder, [](Int a, Int b) { return b == 0 ? Result() : a % b; }},
      {"umod", values::remainderUnsigned,
       [](Int a, Int b) { return b <= 0 ? Result() : static_cast<Int>(static_cast<Unsigned>(a) % b); }},
      {"shr", values::shiftRight, [](Int a, Int b) { return b < 0 || b > 63 ? Result() : a >> b; }},
      {"band", values::bitAnd, [](Int a, Int b) -> Result { return a & b; }},
      {"min", values::minimum, [](Int a, Int b) -> Result { return std::min(a, b); }},
      {"max", values::maximum, [](Int a, Int b) -> Result { return std::max(a, b); }},
      {"lt", values::less, [](Int a, Int b) -> Result { return a < b; }},
      {"ult", values::lessUnsigned,
       [](Int a, Int b) -> Result { return static_cast<Unsigned>(a) < static_cast<Unsigned>(b); }},
      {"eq", values::equal, [](Int a, Int b) -> Result { return a == b; }},
      {"both", values::both, [](Int a, Int b) -> Result { return a != 0 && b != 0; }},
      {"wrap_i8",
       [](const Values &a, const Values &b) { return values::wrap(values::multiply(a, b), 8, true); },
       [](Int a, Int b) -> Result { return floorMod(a * b + 128, 256) - 128; }},
  };
  for (int round = 0; round < 1500; ++round) {
    const Values a = someValues(), b = someValues();
    const std::set<Int> as = members(a), bs = members(b);
    for (const Operation &operation : operations) {
      const Values result = operation.onSets(a, b);
      std::set<Int> truth;
      for (Int x : as)
        for (Int y : bs)
          if (const Result z = operation.onNumbers(x, y)) truth.insert(*z);
      for (Int z : truth) ASSERT_TRUE(holds(result, z)) << operation.name << " in round " << round;
      if (result.exact) {
        ASSERT_EQ(members(result), truth) << operation.name << " in round " << round;
      }
    }
  }
}

TEST_F(Geometry, OverflowIsUnknown) {
  const Values product = values::multiply(Values::between(1, 3), Values::of(noHigh / 2));
  EXPECT_EQ(product.low(), noLow);
  EXPECT_EQ(product.high(), noHigh);
}

TEST_F(Geometry, AnUnknownIndexKeepsItsStrideAndStaysInTheAllocation) {
  const Pattern field(values::multiply(Values::unknown(), Values::of(24)), 8, 4, 72, false);
  EXPECT_EQ(field.region(), Region({{8, 12}, {32, 36}, {56, 60}}));
  EXPECT_TRUE(field.unbounded());
  const Pattern tail(values::range(Values::of(16), Values::unknown(), Values::of(8)), 0, 8, 72, false);
  EXPECT_EQ(tail.region(), Region(hpdl::Run{16, 72}));
}

TEST_F(Geometry, EachPositionOfADealHasOnePart) {
  for (int round = 0; round < 2000; ++round) {
    const Distribution distribution{
        pick(1, 60),  pick(1, 60), static_cast<int>(pick(1, 7)), 1, pick(0, 3), pick(-4, 4),
        pick(-9, 60), pick(1, 3)};
    for (int part = 0; part < distribution.parts; ++part) {
      std::set<Int> owned, walked;
      for (Int t = 0; t < distribution.count; ++t)
        if (distribution.owner(t) == part) owned.insert(t);
      for (auto run = distribution.next(part, 0); !run.empty(); run = distribution.next(part, run.end))
        for (Int t = run.begin; t < run.end; ++t) walked.insert(t);
      ASSERT_EQ(walked, owned);
      Values positions;
      for (const Box &box : distribution.positions(part)) positions.boxes.add(box);
      ASSERT_EQ(members(positions), owned);
      ASSERT_EQ(distribution.share(part), std::ssize(owned));
    }
  }
}

TEST_F(Geometry, RanksAgreeOnTheHomeOfEachByte) {
  for (int round = 0; round < 300; ++round) {
    const Int rows = pick(1, 9), columns = pick(1, 9), rowSize = 4 * columns + pick(0, 5);
    const Piece piece{{pick(3, 9), 9 + rows * rowSize},
                      3,
                      {{rowSize, {rows, rows, 3, 2, pick(0, 2)}}, {4, {columns, columns, 2, 1, pick(0, 2)}}}};
    std::map<int, Region> homes = Layout({piece}, 0).byHome(Region(piece.bytes));
    for (int rank = 0; rank < 6; ++rank) ASSERT_EQ(Layout({piece}, rank).mine(), homes[rank]);
    for (Int byte = piece.bytes.begin; byte < piece.bytes.end; ++byte) {
      const Int row = std::min((byte - 3) / rowSize, rows - 1),
                column = std::min((byte - 3 - row * rowSize) / 4, columns - 1);
      const int home = 2 * piece.axes[0].distribution.owner(row) + piece.axes[1].distribution.owner(column);
      ASSERT_TRUE(homes[home].overlaps(hpdl::Run{byte, byte + 1}));
    }
  }
}

TEST_F(Geometry, JoinedPiecesKeepTheirHomes) {
  for (int round = 0; round < 300; ++round) {
    const Int count = pick(2, 9), distance = 4 * count + pick(0, 9), levels = pick(2, 7), odd = pick(0, 12);
    std::vector<Piece> pieces;
    for (Int level = 0, origin = 0; level < levels; origin += distance + (++level == odd ? 1 : 0))
      pieces.push_back(
          {{origin + pick(0, 2), origin + 4 * count}, origin, {{4, {count, count, 3}}}, 0, true});
    const Layout apart(pieces, 0), joined(simplified(pieces), 0);
    ASSERT_EQ(joined.byHome(apart.covered()), apart.byHome(apart.covered()));
    if (distance <= 8 * count - 4 && odd >= levels) {
      ASSERT_EQ(joined.pieces().size(), 1);
    }
  }
}

TEST_F(Geometry, GridsAreAsSquareAsTheRanksAllow) {
  EXPECT_EQ(gridShape(12, 2), (std::vector{4, 3}));
  EXPECT_EQ(gridShape(7, 2), (std::vector{7, 1}));
  EXPECT_EQ(gridShape(64, 3), (std::vector{4, 4, 4}));
}

} // namespace
} // namespace hpdl
