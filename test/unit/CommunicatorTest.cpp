#include "comm/Exchange.h"
#include "comm/InProcess.h"
#include "comm/Service.h"

#include <gtest/gtest.h>
#include <numeric>

namespace hpdl {
namespace {

class Ranked : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Communicators, Ranked, testing::Values(1, 2, 3, 7, 16));

TEST_P(Ranked, CollectivesGiveEachRankWhatItShouldHave) {
  runInProcess(GetParam(), [](Communicator &comm) {
    const int size = comm.size();
    for (int root = 0; root < size; ++root) {
      comm.step({"test", 1}, root);
      int value = comm.rank();
      comm.broadcast(std::as_writable_bytes(std::span(&value, 1)), root);
      EXPECT_EQ(value, root);

      const std::vector<std::byte> mine(comm.rank(), static_cast<std::byte>(comm.rank()));
      const auto gathered = comm.gather(mine, root), all = comm.allgather(mine);
      EXPECT_EQ(gathered, comm.rank() == root ? all : decltype(all)());
      for (int rank = 0; rank < size; ++rank)
        EXPECT_EQ(all[rank], std::vector(rank, static_cast<std::byte>(rank)));
    }
    std::vector<int> ranks(size);
    std::iota(ranks.begin(), ranks.end(), 0);
    EXPECT_EQ(comm.fromAll(comm.rank()), ranks);
    // Joining stretches of ranks works only in their order.
    using Stretch = std::array<int, 2>;
    const auto join = [](Stretch a, Stretch b) {
      return a[1] == b[0] ? Stretch{a[0], b[1]} : Stretch{-1, -2};
    };
    EXPECT_EQ(comm.reduce(Stretch{comm.rank(), comm.rank() + 1}, join), (Stretch{0, size}));
    EXPECT_EQ(comm.largest(comm.rank() % 5), std::min(size - 1, 4));
    std::array<std::uint64_t, 2> numbers{1, 2U * comm.rank() + 1};
    comm.sumBelow(numbers);
    EXPECT_EQ(numbers[0], 1U * comm.rank());
    EXPECT_EQ(numbers[1], numbers[0] * numbers[0]);
    EXPECT_TRUE(comm.allHave(size));
    EXPECT_EQ(comm.allHave(comm.rank() == 2), size <= 2);
    EXPECT_EQ(comm.unite(1U << comm.rank()), (1U << size) - 1);
    EXPECT_EQ(comm.fromRoot(std::string(comm.rank() + 2, 'x')), "xx");
  });
}

TEST_P(Ranked, AServiceAnswersEachRankInOrder) {
  runInProcess(GetParam(), [](Communicator &comm) {
    Service service(comm, Channel::ProxyCalls, Channel::ProxyResults, [&](const Letter &letter) {
      service.reply(letter.from, letter.bytes + " from " + std::to_string(letter.from));
    });
    service.open();
    for (const char *word : {"one", "two", ""}) service.tell(word);
    for (const std::string word : {"one", "two", ""})
      EXPECT_EQ(service.nextReply(), word + " from " + std::to_string(comm.rank()));
    comm.barrier();
    service.close();
  });
}

/// Each rank sends the even rows of its array to the odd rows of the next rank's.
void passRowsRoundTheRing(int ranks, Int rows, Int width) {
  runInProcess(ranks, [&](Communicator &comm) {
    const int before = (comm.rank() + ranks - 1) % ranks;
    std::vector<Int> array(rows * width);
    std::iota(array.begin(), array.end(), comm.rank() * rows * width);
    Region even;
    for (Int row = 0; row < rows; row += 2) even.append({8 * width * row, 8 * width * (row + 1)});
    Transfers transfers;
    transfers.send((comm.rank() + 1) % ranks, addressOf(array.data()), even);
    transfers.receive(before, addressOf(array.data()), even.shifted(8 * width));
    Exchange exchange(comm, transfers);
    for (int run = 0; run < 2; ++run) {
      comm.step({"test", 1});
      EXPECT_EQ(exchange.run(), even.bytes());
    }
    for (Int k = 0; k < rows * width; ++k)
      ASSERT_EQ(array[k],
                k / width % 2 == 0 ? comm.rank() * rows * width + k : before * rows * width + k - width);
  });
}

TEST(Communicators, AnExchangeCarriesScatteredBytes) {
  for (const int ranks : {2, 3, 7}) passRowsRoundTheRing(ranks, 20, 3);
}

TEST(Communicators, ALongExchangeIsReadInTheSendersMemory) { passRowsRoundTheRing(2, 1100, 1024); }

/// Rank 0 sends every other row of an array to each other rank, which puts them side by side.
TEST(Communicators, ALongExchangeLeavesOutItsZeros) {
  constexpr Int rows = 600, width = 1001;
  for (const Int used : {Int{0}, Int{1}, Int{200}, Int{700}, width}) {
    const auto valueAt = [&](Int row, Int k) {
      return static_cast<std::byte>((k + 37 * row) % width < used ? 1 + (row + k) % 255 : 0);
    };
    const std::vector<SentTotals> sent = runInProcess(3, [&](Communicator &comm) {
      std::vector<std::byte> bytes(2 * rows * width, std::byte{9});
      Region even;
      for (Int row = 0; row < rows && comm.isRoot(); ++row) {
        even.append({2 * row * width, (2 * row + 1) * width});
        for (Int k = 0; k < width; ++k) bytes[2 * row * width + k] = valueAt(row, k);
      }
      Transfers transfers;
      for (int peer = 1; peer < comm.size(); ++peer) transfers.send(peer, addressOf(bytes.data()), even);
      if (!comm.isRoot()) transfers.receive(0, addressOf(bytes.data()), Region(hpdl::Run{0, rows * width}));
      Exchange exchange(comm, transfers);
      for (int run = 0; run < 2; ++run) {
        comm.step({"test", 1});
        exchange.run();
      }
      for (Int at = 0; at < std::ssize(bytes) && !comm.isRoot(); ++at)
        ASSERT_EQ(bytes[at], at < rows * width ? valueAt(at / width, at % width) : std::byte{9}) << at;
    });
    EXPECT_LE(sent[0].bytes, 4 * rows * (2 * used < width ? used + 200 : width + 1)) << used;
  }
}

/// Every rank but each third has two numbers for all. With `halo`, rank 1 has one more, for rank 0 alone.
std::int64_t messagesToGather(int ranks, bool halo) {
  const std::vector<SentTotals> sent = runInProcess(ranks, [&](Communicator &comm) {
    std::vector<Int> numbers(2 * ranks + 1), expected = numbers;
    const Address start = addressOf(numbers.data());
    Transfers transfers;
    transfers.mayBeAllgather = true;
    for (Int k = 0; k < 2L * ranks; ++k) {
      const int owner = static_cast<int>(k % ranks);
      if (owner % 3 == 2) continue;
      expected[k] = k + 1;
      if (owner == comm.rank()) numbers[k] = k + 1;
      transfers.broadcast(owner, ranksOf(comm), start, Region(Run{8 * k, 8 * k + 8}));
    }
    if (halo && comm.rank() < 2) {
      const Region last(Run{16L * ranks, 16L * ranks + 8});
      expected.back() = 7;
      numbers.back() = 7L * comm.rank();
      comm.rank() == 1 ? transfers.send(0, start, last) : transfers.receive(1, start, last);
    }
    const Int missing = std::ranges::count(numbers, 0) - std::ranges::count(expected, 0);
    EXPECT_EQ(Exchange(comm, transfers).run(), 8 * missing);
    EXPECT_EQ(numbers, expected);
  });
  return std::ranges::max(sent, {}, &SentTotals::messages).messages;
}

TEST(Communicators, ManyRanksForwardTheSharesOfAnAllgather) {
  EXPECT_EQ(messagesToGather(16, false), 2 * 4);
  EXPECT_EQ(messagesToGather(21, false), 2 * 5);
  EXPECT_EQ(messagesToGather(21, true), 5 + 20);
}

TEST(Communicators, RanksWithNothingToGatherCostNoBytes) {
  const auto gatherOnePiece = [](Communicator &comm) {
    const std::vector<std::byte> mine(comm.rank() == 5 ? 3 : 0);
    EXPECT_EQ(comm.allgather(mine)[5].size(), 3U);
    comm.gather(mine, 0);
  };
  // Each of the 7 rounds and the gather carry a length, and at most that piece.
  for (const SentTotals &sent : runInProcess(100, gatherOnePiece)) EXPECT_LE(sent.bytes, (7 + 1) * (8 + 12));
}

TEST(Communicators, ABarrierCostsEachRankALogarithmOfMessages) {
  for (const SentTotals &sent : runInProcess(512, [](Communicator &comm) { comm.barrier(); })) {
    EXPECT_EQ(sent.messages, 9);
    EXPECT_EQ(sent.bytes, 9 * 8);
  }
}

TEST(Communicators, RanksThatTakeDifferentPathsNameTheirLines) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto diverge = [](Communicator &comm) {
    comm.step({"a.c", comm.rank() == 2 ? 7 : 5});
    comm.barrier();
  };
  EXPECT_EXIT(runInProcess(4, diverge), testing::ExitedWithCode(1),
              "the ranks took different paths: rank . reached a.c:[57], and rank . reached a.c:[57]");
}

TEST(Communicators, ABrokenInvariantIsReportedInEveryBuild) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(runInProcess(1, [](Communicator &comm) { comm.post(1, "", Channel::Local); }),
              testing::ExitedWithCode(1), "hpdl: internal error: 'to >= 0 .*' does not hold at Mail.cpp:");
}

} // namespace
} // namespace hpdl
