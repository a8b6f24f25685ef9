#include "coupled/Homes.h"

#include <gtest/gtest.h>

#include <numeric>
#include <random>

namespace hpdl::coupled {
namespace {

/// Rows, columns or both, in blocks or in turn, over a part of an allocation; or no layout at all.
Layout anyLayout(std::mt19937 &random, Int size, int ranks) {
  const auto upTo = [&](Int most) { return std::uniform_int_distribution<Int>(0, most)(random); };
  if (upTo(4) == 0) return {};
  const Int begin = upTo(size / 3), end = size - upTo(size / 3), row = 8 * (1 + upTo(12));
  const std::vector<int> grid = upTo(2) == 0   ? gridShape(ranks, 2)
                                : upTo(1) == 0 ? std::vector{ranks, 1}
                                               : std::vector{1, ranks};
  const auto axis = [&](Int stride, Int count, int parts, int rankStride) {
    return Piece::Axis{
        stride,
        {.count = count, .extent = count, .parts = parts, .rankStride = rankStride, .cycle = upTo(2)}};
  };
  return {{{{begin, end},
            begin,
            {axis(row, ceilDiv(end - begin, row), grid[0], grid[1]), axis(8, row / 8, grid[1], 1)}}},
          0};
}

/// The stretch and the offset of each byte of a message, in order.
std::vector<Address> bytesOf(const std::map<int, std::vector<Part>> &side, int peer) {
  std::vector<Address> bytes;
  if (const auto found = side.find(peer); found != side.end())
    for (const Part &part : found->second)
      for (const Run run : part.region.runs())
        for (Int at = run.begin; at < run.end; at++) bytes.push_back(part.start + at);
  return bytes;
}

TEST(Homes, EachByteGoesOnceFromItsHomeToItsHome) {
  std::mt19937 random(20);
  for (int trial = 0; trial < 200; trial++) {
    SCOPED_TRACE(trial);
    const std::array counts{1 + static_cast<int>(random() % 7), 1 + static_cast<int>(random() % 7)};
    const Int rows = 1 + random() % 3;
    std::vector<Stretch> stretches;
    std::array<std::vector<Homes>, 2> homes;
    for (Int row = 0; row < rows; row++) {
      const Stretch &stretch = stretches.emplace_back(row << 20, 64 + random() % 900, 8, row, rows);
      for (const int side : {0, 1}) {
        const Int offset = random() % 50;
        std::vector<Piece> added;
        homes[side].push_back(homesOf(stretch, offset,
                                      anyLayout(random, offset + stretch.size + 30, counts[side]),
                                      counts[side], added));
      }
    }
    std::array<int, 7> peers{};
    std::iota(peers.begin(), peers.end(), 0);
    const std::vector<Homes> from = decodeHomes(encodeHomes(homes[0])),
                             to = decodeHomes(encodeHomes(homes[1]));
    std::map<Address, int> arrivals;
    for (int receiver = 0; receiver < counts[1]; receiver++) {
      const Transfers in =
          planReceives(stretches, receiver, homes[1], {from, std::span(peers).first(counts[0])});
      for (int sender = 0; sender < counts[0]; sender++) {
        const Transfers out = planSends(stretches, sender, homes[0], {to, std::span(peers).first(counts[1])});
        const std::vector<Address> bytes = bytesOf(in.receives, sender);
        ASSERT_EQ(bytes, bytesOf(out.sends, receiver));
        for (const Address byte : bytes) arrivals[byte]++;
      }
    }
    Int total = 0;
    for (const Stretch &stretch : stretches) total += stretch.size;
    ASSERT_EQ(std::ssize(arrivals), total);
    ASSERT_TRUE(std::ranges::all_of(arrivals, [](const auto &entry) { return entry.second == 1; }));
  }
}

TEST(Homes, AStretchWithNoPiecesGoesToEveryRank) {
  const std::vector<Stretch> stretches{{.size = 800, .stride = 8}};
  std::vector<Piece> added;
  const std::vector<Homes> from{homesOf(stretches[0], 0, {}, 2, added)}, to(1);
  const std::array receivers{5, 6, 7};
  const Transfers out = planSends(stretches, 1, from, {to, receivers});
  for (const int peer : receivers) EXPECT_EQ(out.sends.at(peer).at(0).region, Region(hpdl::Run{400, 800}));
}

} // namespace
} // namespace hpdl::coupled
