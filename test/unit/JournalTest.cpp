#include "io/Journal.h"

#include "comm/InProcess.h"

#include <gtest/gtest.h>
#include <map>
#include <random>

namespace hpdl::io {
namespace {

/// Files in memory. A move or a close leaves a mark, so that its place in the order shows.
struct Files final : Journal::Target {
  bool write(int id, std::string_view bytes, off_t offset) override {
    if (offset == here)
      texts[id] += bytes;
    else
      texts[id].replace(offset, bytes.size(), bytes);
    return id != fullDisk;
  }
  Answer answer(int, std::size_t size, off_t) override {
    const std::string bytes = input.substr(0, size);
    input.erase(0, size);
    return {std::ssize(bytes), 0, bytes};
  }
  void unread(int, std::string_view bytes) override { input.insert(0, bytes); }
  void move(int id, off_t position, int) override { texts[id] += "<to " + std::to_string(position) + '>'; }
  void close(int id) override { texts[id] += "<closed>"; }

  static constexpr int fullDisk = 9;
  std::map<int, std::string> texts;
  std::string input;
};

/// What one iteration does depends only on its number, so a plain loop gives the expected files.
template <class Sink> void iterate(Sink &sink, int number) {
  if (number % 5 == 3) return;
  sink.write(1, std::to_string(number) + ' ', here);
  if (number % 3 == 0) sink.write(2, std::string(number, 'x') + '\n', here);
  if (number % 7 == 6) sink.move(2, number, 0);
  if (number % 11 == 10) sink.write(1, "#", 0);
}

struct Chunk {
  int first, count, rank;
};

std::vector<Chunk> randomChunks(std::mt19937 &random, int iterations, int ranks) {
  std::vector<Chunk> chunks;
  for (int first = 0; first < iterations; first += chunks.back().count)
    chunks.push_back(
        {first, std::min<int>(1 + random() % 6, iterations - first), static_cast<int>(random() % ranks)});
  return chunks;
}

/// One rank's part in a loop. It stops at the first of its iterations that `exits`.
Ending runLoop(Communicator &comm, Journal &journal, const std::vector<Chunk> &chunks, bool (*exits)(int)) {
  journal.open(false);
  bool stopped = false;
  for (const Chunk &chunk : chunks) {
    if (chunk.rank != comm.rank() || stopped) continue;
    journal.beginChunk(chunk.first, chunk.count);
    for (int number = chunk.first; number < chunk.first + chunk.count && !stopped; number++) {
      iterate(journal, number);
      stopped = exits(number);
      if (stopped) journal.end({Ending::Exit, number, comm.rank()});
      if (number % 4 == 0) journal.exchange();
    }
  }
  journal.endChunks();
  journal.finish();
  journal.shut();
  return journal.ending();
}

TEST(Journal, LoopsWriteInIterationOrderUnderAnySchedule) {
  std::mt19937 random(1);
  for (const int ranks : {1, 2, 3, 7}) {
    std::vector<std::vector<Chunk>> loops;
    Files expected, files;
    for (const int iterations : {0, 1, 40, 5, 64}) {
      loops.push_back(randomChunks(random, iterations, ranks));
      for (int number = 0; number < iterations; number++) iterate(expected, number);
    }
    runInProcess(ranks, [&](Communicator &comm) {
      Journal journal(comm, files);
      // Nothing holds the other ranks back, so letters of later loops come early.
      for (const std::vector<Chunk> &chunks : loops)
        runLoop(comm, journal, chunks, [](int) { return false; });
    });
    EXPECT_EQ(files.texts, expected.texts) << ranks << " ranks";
  }
}

TEST(Journal, TheEarliestExitWinsAndNothingLaterIsWritten) {
  std::mt19937 random(2);
  Files expected;
  for (int number = 0; number <= 17; number++) iterate(expected, number);
  for (const int ranks : {1, 2, 3, 4, 5, 7}) {
    const std::vector<Chunk> chunks = randomChunks(random, 60, ranks);
    Files files;
    Ending ending;
    runInProcess(ranks, [&](Communicator &comm) {
      Journal journal(comm, files);
      const Ending heard = runLoop(comm, journal, chunks, [](int n) { return n >= 17 && n % 2 == 1; });
      if (comm.isRoot()) ending = heard;
    });
    EXPECT_EQ(ending.code, 17);
    EXPECT_EQ(files.texts, expected.texts) << ranks << " ranks";
  }
}

TEST(Journal, IterationsReadInTheirOrderAndGiveBackWhatTheyLeave) {
  std::mt19937 random(3);
  for (const int ranks : {2, 3, 5}) {
    const std::vector<Chunk> chunks = randomChunks(random, 26, ranks);
    Files files;
    files.input = "abcdefghijklmnopqrstuvwxyz.";
    std::string letters(26, ' ');
    runInProcess(ranks, [&](Communicator &comm) {
      Journal journal(comm, files);
      journal.open(false);
      for (const Chunk &chunk : chunks) {
        if (chunk.rank != comm.rank()) continue;
        journal.beginChunk(chunk.first, chunk.count);
        journal.ask(0, 10);
        std::optional<Answer> answer;
        comm.waitUntil([&] {
          journal.exchange();
          return (answer = journal.takeAnswer()).has_value();
        });
        answer->bytes.copy(&letters[chunk.first], chunk.count);
        journal.unread(0, std::string_view(answer->bytes).substr(chunk.count));
      }
      journal.endChunks();
      journal.finish();
    });
    EXPECT_EQ(letters, "abcdefghijklmnopqrstuvwxyz");
    EXPECT_EQ(files.input, ".");
  }
}

TEST(Journal, OnlyAPromisedWriteThatFailsIsADoubtAndItStopsLaterOutput) {
  for (const bool promised : {false, true}) {
    Files files;
    runInProcess(3, [&](Communicator &comm) {
      Journal journal(comm, files);
      journal.open(false);
      journal.beginChunk(comm.rank(), 1);
      journal.write(1, std::to_string(comm.rank()));
      if (comm.rank() == 1) journal.write(Files::fullDisk, "lost", here, promised);
      journal.endChunks();
      journal.finish();
      if (comm.isRoot()) {
        EXPECT_EQ(journal.doubt(), promised ? Doubt::FailedWrite : Doubt::None);
      }
    });
    EXPECT_EQ(files.texts[1], promised ? "01" : "012");
  }
}

TEST(Journal, TheEarliestIterationWritesAtOnceAndSendsNothing) {
  Files files;
  const std::vector<SentTotals> sent = runInProcess(2, [&](Communicator &comm) {
    Journal journal(comm, files);
    journal.open(true);
    if (comm.isRoot()) {
      journal.beginChunk(0, 1);
      journal.write(1, "now");
      EXPECT_EQ(files.texts[1], "now");
    }
    journal.endChunks();
    journal.finish();
  });
  const std::vector<SentTotals> idle = runInProcess(2, [](Communicator &) {});
  EXPECT_EQ(sent[0].messages + sent[1].messages, idle[0].messages + idle[1].messages);
}

} // namespace
} // namespace hpdl::io
