#include "tiles/Replay.h"

#include "platform/FloatingPoint.h"

namespace hpdl::tiles {

Replay::Replay(Program &program, Communicator *comm, Batch &batch, std::vector<const Statement *> statements,
               Results &results, Shape shape, const observe::Site &site, int error)
    : program_(program), comm_(comm), batch_(batch), statements_(std::move(statements)), results_(results),
      site_(site), speculates_(batch.speculates()), passes_(batch, shape),
      flagsBefore_(std::fetestexcept(FE_ALL_EXCEPT)), errorBefore_(error) {
  batch.start(program.snapshot);
  results.startBatch(batch.parts().size());
  if (comm == nullptr)
    holdSignals();
  else
    program.errors.flagsMayDiffer();
}

Replay::~Replay() {
  if (signalsBefore_) pthread_sigmask(SIG_SETMASK, &*signalsBefore_, nullptr);
}

/// A handler would find the rows at different steps. On several ranks, signals wait for the next loop anyway.
void Replay::holdSignals() {
  sigset_t handled;
  sigemptyset(&handled);
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU})
    if (struct sigaction action{}; sigaction(number, nullptr, &action) == 0 && action.sa_handler != SIG_DFL)
      sigaddset(&handled, number);
  pthread_sigmask(SIG_BLOCK, &handled, &signalsBefore_.emplace());
}

void Replay::nextPass(int &error) {
  sweep_ = 0;
  passes_.next();
  if (!isLastPass()) return;
  batch_.endTiles();
  if (speculates_) platform::setExceptionFlags(flags_);
  error = 0;
}

void Replay::noteError(Int iteration, int error) {
  if (error != 0) lastError_ = std::max(lastError_, {static_cast<Int>(sweep_), iteration, error});
}

void Replay::beginLoop(std::va_list arguments) {
  if (sweep_ == statements_.size()) fail(site_.place, "this time loop did not repeat its own steps");
  chunks_ = 0;
  variables_.clear();
  if (!batch_.parts()[sweep_].sweep->reduces) return;
  const KeepErrno error;
  const ContextScope scope(Context::Runtime);
  const Footprint &footprint = statements_[sweep_]->footprint();
  variables_ = reducedBy(footprint, readArguments(footprint, arguments));
  results_.beginRun(variables_);
}

void Replay::fetch(Batch::Part &part) {
  if (comm_ != nullptr) {
    comm_->step(site_.place, sweep_);
    observe::tell(&observe::Observer::received, site_, part.before.run());
  }
  kept_.take(part.kept);
}

Run Replay::nextEdge(Batch::Part &part) {
  const std::scoped_lock lock(program_.mutex);
  if (!holds_) return {};
  if (chunks_ == 0) fetch(part);
  if (chunks_ < part.edges.size()) return part.edges[chunks_];
  kept_.restore();
  holds_ = results_.finish(sweep_, part, variables_, comm_);
  return {};
}

Chunk Replay::nextChunk() {
  const ContextScope scope(Context::Runtime);
  Batch::Part &part = batch_.parts()[sweep_];
  const bool guesses = !isLastPass() && speculates_;
  if (chunks_ == 0) {
    if (isLastPass()) noteError(-1, errno);
  } else {
    noteError(chunkStart_, errno);
    if (guesses) flags_ = std::fetestexcept(FE_ALL_EXCEPT);
    results_.endChunk(variables_);
  }
  const Run columns = isLastPass() ? Run{0, part.sweep->counts[1]} : passes_.columnsOf(sweep_);
  const Run chunk = isLastPass()                       ? nextEdge(part)
                    : chunks_ == 0 && !columns.empty() ? passes_.rowsOf(sweep_)
                                                       : Run{};
  ++chunks_;
  if (chunk.empty()) {
    if (!isLastPass() || !holds_) results_.guess(variables_);
    ++sweep_;
  } else {
    results_.beginChunk(sweep_, part, chunk, variables_);
    if (guesses && std::fetestexcept(FE_ALL_EXCEPT) != flags_) platform::setExceptionFlags(flags_);
  }
  const Counts &counts = part.sweep->counts;
  const Chunk box{chunk, columns, Run{0, counts[2]}};
  chunkStart_ = firstOf(box, counts);
  errno = 0;
  return box;
}

void Replay::commit(int &error) {
  fesetexcept(flagsBefore_);
  results_.endBatch();
  observe::tell(&observe::Observer::entered, site_);
  for (std::size_t m = 0; m < statements_.size() && observe::active(); ++m) {
    if (statements_[m]->isPlain()) continue;
    const Batch::Part &part = batch_.parts()[m];
    observe::tell(&observe::Observer::entered, statements_[m]->site());
    observe::tell(&observe::Observer::ran, statements_[m]->site(),
                  part.owned.size() * part.sweep->counts[1] * part.sweep->counts[2]);
  }
  noteError(-1, error);
  if (comm_ != nullptr) lastError_ = comm_->largest(lastError_);
  error = lastError_[0] < 0 ? errorBefore_ : static_cast<int>(lastError_[2]);
}

void Replay::undo(int &error) {
  program_.snapshot.restore();
  platform::setExceptionFlags(flagsBefore_);
  error = errorBefore_;
}

} // namespace hpdl::tiles
