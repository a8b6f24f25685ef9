// Runs one batch. The program goes through the same steps many times, and this says which iterations each of
// their loops runs. In all passes but the last those are one slice of the wavefront, and then they are the
// edges.
#pragma once

#include "execute/Program.h"
#include "tiles/Passes.h"
#include "tiles/Results.h"

#include <csignal>

namespace hpdl::tiles {

class Replay {
public:
  /// Collective. `comm` is null on a rank that is alone. There is a statement for each part of the batch.
  Replay(Program &program, Communicator *comm, Batch &batch, std::vector<const Statement *> statements,
         Results &results, Shape shape, const observe::Site &site, int error);
  ~Replay();
  Replay(const Replay &) = delete;
  Replay &operator=(const Replay &) = delete;

  bool isLastPass() const { return passes_.areOver(); }
  /// `error` is the program's errno, here and below.
  void nextPass(int &error);
  void beginLoop(std::va_list arguments);
  /// The next iterations of that loop; none at its end. Collective in the last pass.
  Chunk nextChunk();
  const Sweep &sweep() const { return *batch_.parts()[sweep_].sweep; }

  /// Whether all the results so far are those of the serial program.
  bool holds() const { return holds_; }
  /// One of these ends the last pass. The first is collective.
  void commit(int &error);
  void undo(int &error);

private:
  Run nextEdge(Batch::Part &part);
  void fetch(Batch::Part &part);
  void holdSignals();
  void noteError(Int iteration, int error);

  Program &program_;
  Communicator *comm_;
  Batch &batch_;
  std::vector<const Statement *> statements_;
  Results &results_;
  const observe::Site &site_;
  bool speculates_;
  Passes passes_;
  /// The running loop, the chunks that it has had, and its reductions.
  std::size_t sweep_ = 0, chunks_ = 0;
  std::vector<Reduced> variables_;
  Snapshot kept_;
  bool holds_ = true;

  /// The floating-point flags and errno before the batch, and as its iterations have left them. Plain code
  /// that computes with guesses must leave no trace in them.
  int flagsBefore_, flags_ = 0, errorBefore_;
  /// The last value that errno has been given, after the numbers of its sweep and its iteration.
  std::array<Int, 3> lastError_{-1, 0, 0};
  Int chunkStart_ = 0;
  std::optional<sigset_t> signalsBefore_;
};

} // namespace hpdl::tiles
