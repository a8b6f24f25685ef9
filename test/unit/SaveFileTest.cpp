#include "checkpoint/SaveFile.h"

#include "RunningRank.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

namespace hpdl::test {
namespace {

/// More than three of the units that ranks write.
constexpr Int length = 400'003;

class Saves : public testing::Test {
protected:
  Saves() { checkpoint::loadHdf5(); }
  ~Saves() override { std::filesystem::remove(path); }

  static std::span<Int> spreadArray(RunningRank &rank, const std::string &format) {
    const std::span<Int> array = rank.allocate(length);
    rank.touch("decompose 1 f\npointer a\nspread at a, 0\naxis ?, 8 " + format + "\n",
               {addressOf(array.data())});
    return array;
  }

  static std::vector<checkpoint::Item> itemsOf(std::span<Int> array) {
    return {{"a", "i64", {{addressOf(array.data()), addressOf(array.data() + length)}}, 8 * length}};
  }

  void save(int ranks, const std::string &format) const {
    RunningRank::runJob(ranks, [&](RunningRank &rank) {
      const std::span<Int> array = spreadArray(rank, format);
      rank.loop("independent 1 f\npointer a\nindex i from 0 step 1\nwrite 8 at a, 8*i must\n",
                {addressOf(array.data())}, length, [&](Int i) { array[i] = 3 * i; });
      EXPECT_EQ(
          checkpoint::writeSave(rank.program.arrays, path, "manifest", itemsOf(array), *rank.program.site),
          0);
    });
  }

  const std::string path = testing::TempDir() + "hpdl-save-" + std::to_string(getpid());
};

TEST_F(Saves, ASaveIsReadByAnyNumberOfRanksInAnyLayout) {
  for (const auto &[writers, readers] : {std::pair{1, 3}, {3, 2}, {7, 1}}) {
    save(writers, writers == 3 ? "cyclic 1000" : "block");
    RunningRank::runJob(readers, [&](RunningRank &rank) {
      EXPECT_EQ(checkpoint::checkSave(rank.program.comm, path), "manifest");
      const std::span<Int> array = spreadArray(rank, "block");
      checkpoint::readSave(rank.program.arrays, path, itemsOf(array));
      rank.close();
      for (Int i = 0; i < length; ++i) ASSERT_EQ(array[i], 3 * i);
    });
  }
}

TEST_F(Saves, EveryRankLearnsOfOneWrongByte) {
  save(2, "block");
  std::fstream(path).seekp(2'500'007).put('x');
  RunningRank::runJob(
      3, [&](RunningRank &rank) { EXPECT_FALSE(checkpoint::checkSave(rank.program.comm, path)); });
}

} // namespace
} // namespace hpdl::test
