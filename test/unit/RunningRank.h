// One rank of a job whose ranks are threads. It calls the runtime as generated code does.
#pragma once

#include "comm/InProcess.h"
#include "entry/Strategies.h"
#include "execute/Program.h"
#include "memory/Abilities.h"

#include <csignal>
#include <sys/mman.h>

namespace hpdl::test {

class RunningRank {
public:
  explicit RunningRank(Communicator &comm) : program(comm, strategies, [] { return time; }) {
    current = this;
  }
  ~RunningRank() {
    for (const std::span<Int> array : arrays_) munmap(array.data(), array.size_bytes() + 8);
  }

  /// Runs `body` on each rank. Closed data is protected and fetched by faults, as in a real job.
  static std::vector<SentTotals> runJob(int ranks, const std::function<void(RunningRank &)> &body) {
    [[maybe_unused]] static const auto started = runInProcess(1, [](Communicator &comm) {
      memory::start(comm);
      struct sigaction action{};
      action.sa_flags = SA_SIGINFO;
      action.sa_sigaction = [](int, siginfo_t *info, void *) {
        if (!current->program.closing.faulted(addressOf(info->si_addr), {})) std::abort();
      };
      sigaction(SIGSEGV, &action, nullptr);
    });
    return runInProcess(ranks, [&](Communicator &comm) {
      RunningRank rank(comm);
      body(rank);
    });
  }

  /// It starts out zeroed.
  std::span<Int> allocate(Int length) {
    // Variables that lie side by side do so on every rank, so these must not.
    void *start = mmap(nullptr, 8 * length + 8, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    program.arrays.declare({addressOf(start), 8 * length, Storage::Static});
    return arrays_.emplace_back(static_cast<Int *>(start), length);
  }

  /// For a plain statement or a `decompose`.
  void touch(const std::string &footprint, std::vector<Int> arguments) {
    program.touch(enter(footprint, std::move(arguments), 1));
  }

  /// Returns what the executor says of itself.
  std::string loop(const std::string &footprint, std::vector<Int> arguments, Int count,
                   const std::function<void(Int)> &body) {
    program.begin(&enter(footprint, std::move(arguments), count));
    if (program.inSharedConstruct()) time += latency;
    std::string description = program.executor->describe();
    for (int error = 0; const Chunk *chunk = program.next(error);)
      for (Int i = (*chunk)[0].begin; i < (*chunk)[0].end; ++i, ++iterations) body(i);
    return description;
  }

  /// The same for two collapsed loops.
  std::string nest(const std::string &footprint, std::vector<Int> arguments, Int rows, Int columns,
                   const std::function<void(Int, Int)> &body) {
    Statement &statement = enter(footprint, std::move(arguments), rows);
    program.invocation.counts[1] = columns;
    program.begin(&statement);
    std::string description = program.executor->describe();
    for (int error = 0; const Chunk *chunk = program.next(error);)
      for (Int i = (*chunk)[0].begin; i < (*chunk)[0].end; ++i)
        for (Int j = (*chunk)[1].begin; j < (*chunk)[1].end; ++j, ++iterations) body(i, j);
    return description;
  }

  void close() { program.close({"test", 1}); }

  Program program;
  /// The governor's clock, and how far the start of a shared loop moves it.
  static inline thread_local Duration time = 1, latency = 0;
  /// How many this rank has run.
  Int iterations = 0;

private:
  Statement &enter(const std::string &footprint, std::vector<Int> arguments, Int count) {
    program.invocation = {{count, 1, 1}, std::move(arguments)};
    return program.statementOf(observe::intern(footprint)->c_str());
  }

  static inline thread_local RunningRank *current = nullptr;
  std::vector<std::span<Int>> arrays_;
};

} // namespace hpdl::test
