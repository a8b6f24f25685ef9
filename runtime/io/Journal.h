// What iterations do to the console, to shared files and to the process. Rank 0 carries it out in iteration
// order, as early as it can tell that nothing comes before.
#pragma once

#include "comm/Communicator.h"
#include "io/Ending.h"

#include <atomic>
#include <cstdint>
#include <limits>
#include <list>
#include <mutex>
#include <optional>
#include <string_view>
#include <sys/types.h>
#include <thread>
#include <utility>

namespace hpdl::io {

/// An offset that stands for the descriptor's own.
constexpr off_t here = -1;

/// Why what a construct has done may not be what the serial program does.
enum class Doubt : char { None, FailedWrite, ChangedFormat, ConvertedInput, Requested };

/// What rank 0 got from a file for an iteration.
struct Answer {
  /// As from read or lseek.
  off_t result = 0;
  int error = 0;
  std::string bytes = {};
};

/// One for each rank, which serves one construct after another. Files go by ids that all ranks agree on.
class Journal {
public:
  /// Where rank 0 carries the entries out.
  class Target {
  public:
    /// Returns false if that fails.
    virtual bool write(int id, std::string_view bytes, off_t offset) = 0;
    /// Reads up to `size` bytes, or with a size of 0 gives the position.
    virtual Answer answer(int id, std::size_t size, off_t offset) = 0;
    /// The next read gets these bytes again.
    virtual void unread(int id, std::string_view bytes) = 0;
    /// A chunk has read or sought, and has left the file and its streams like this.
    virtual void move(int id, off_t position, int indicators) = 0;
    virtual void close(int id) = 0;

  protected:
    ~Target() = default;
  };

  Journal(Communicator &comm, Target &target) : comm_(comm), target_(target) {}

  /// The threads of an iteration all write to the journal.
  std::recursive_mutex &mutex() { return mutex_; }

  /// Every rank calls these for each construct, on the thread that may communicate. With `rootOnly`, no
  /// other rank has a chunk.
  void open(bool rootOnly);
  void shut() { open_ = false; }
  bool isOpen() const { return open_.load(std::memory_order_relaxed); }
  bool isRootOnly() const { return state_.rootOnly; }
  /// This is rank 0, and all iterations before its current chunk are done and written.
  bool isLive() const { return comm_.isRoot() && state_.chunk.first <= state_.frontier; }

  /// A rank's chunks come in rising order.
  void beginChunk(std::int64_t first, std::int64_t count);
  /// This rank runs no more iterations.
  void endChunks() { enterChunk({never, never}); }

  /// With `promised`, the program has been told that the write has worked, so a failure is a doubt.
  void write(int id, std::string_view bytes, off_t offset = here, bool promised = false);
  /// Rank 0 answers once all earlier iterations are done. Call `exchange` until `takeAnswer` has it.
  void ask(int id, std::size_t size, off_t offset = here);
  std::optional<Answer> takeAnswer() { return std::exchange(state_.answer, std::nullopt); }
  void unread(int id, std::string_view bytes);
  void move(int id, off_t position, int indicators);
  void close(int id);
  /// Nothing that comes later is carried out. An ending that is `revocable` counts for nothing after a doubt.
  void end(Ending ending, bool revocable = false);
  /// Nothing that comes later is written.
  void doubt(Doubt doubt);

  /// Sends or carries out what has gathered.
  void exchange();
  /// Some time has passed since the last exchange.
  bool isDue() const;

  /// The earliest ending, once this rank has heard of it. The iterations that remain do not matter then.
  Ending ending() const { return state_.header.ending; }

  /// The earliest doubt, once this rank has heard of it, unless an ending came before it.
  Doubt doubt() const { return state_.header.doubt; }

  /// Whether this rank knows of anything that makes `finish` necessary.
  bool needsFinishing() const { return state_.needsFinishing; }
  /// Collective, after endChunks. Rank 0 returns when it has carried out everything.
  void finish();

private:
  static constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();

  struct Chunk {
    std::int64_t first = 0, end = 0;
  };
  struct Entry;

  /// Starts a letter. One to rank 0 goes on with entries; one from rank 0 announces a doubt or the
  /// ending, or goes on with an answer.
  struct Header {
    std::int64_t construct = 0;
    /// The sender will write nothing more for chunks that start before this.
    std::int64_t progress = 0;
    Chunk lastDone;
    Ending ending;
    Doubt doubt = Doubt::None;
  };

  /// Rank 0's view of one rank.
  struct Source {
    Header latest;
    std::string entries;
    std::size_t taken = 0;
  };

  struct State {
    bool rootOnly = false, needsFinishing = false;
    /// Iterations wait for each other, so news must travel at once.
    bool urgent = false;
    std::optional<Answer> answer;
    std::thread::id opener;
    Header header;
    Chunk chunk;
    std::string entries;
    /// Where the last of `entries` starts.
    std::size_t lastEntry = 0;
    std::int64_t lastExchange = 0, toldProgress = 0;

    /// On rank 0: all iterations before this one are done and written.
    std::int64_t frontier = 0;
    std::vector<Source> sources;
    /// Consecutive entries for one file, so that a cyclic loop does not make a system call for each
    /// iteration.
    std::string batch;
    int batchId = 0;
    bool batchIsPromised = false;
  };

  void enterChunk(Chunk chunk);
  void add(Entry entry, std::string_view bytes = {});
  void sendEntries();
  void readLetters();
  void advance();
  bool advanceThrough(Source &source);
  void carryOut(const Entry &entry, std::string_view bytes);
  void noteDoubt(Doubt doubt);
  void announce();
  void writeBatch();
  void writeOut(int id, std::string_view bytes, off_t offset, bool promised);
  void reply(int rank, Answer answer);

  Communicator &comm_;
  Target &target_;
  std::recursive_mutex mutex_;
  std::atomic<bool> open_ = false;
  State state_;
  /// From ranks that have already begun a later construct.
  std::list<Letter> earlyLetters_;
};

} // namespace hpdl::io
