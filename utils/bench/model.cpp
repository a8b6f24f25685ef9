// Runs the loops of the benchmarks on ranks that are threads, and counts what a step makes the busiest rank
// send. The loops have footprints and no bodies. Each rank has the same rows, however many there are.
#include "RunningRank.h"
#include "evaluate/Scalar.h"

#include <climits>
#include <cstdio>

using namespace hpdl;
using test::RunningRank;

namespace {

constexpr Int rowsEach = 4, columns = 256;

/// Two grids, and a number to reduce into.
class Grids {
public:
  Grids(RunningRank &rank, bool isSquare)
      : rank_(rank), rows_(rowsEach * rank.program.comm.size()), columns_(isSquare ? rows_ : columns) {
    u_ = addressOf(rank.allocate(rows_ * columns_).data());
    v_ = addressOf(rank.allocate(rows_ * columns_).data());
    rank_.loop(head("independent") + "index i from 0 step 1\n" + row("write", "u") + row("write", "v"),
               arguments(), rows_, [](Int) {});
  }

  /// An access to a whole row, `offset` rows after row i.
  static std::string row(const std::string &verb, const std::string &grid, int offset = 0) {
    const std::string shift = offset == 0 ? "" : offset > 0 ? " + 8*n" : " - 8*n";
    return verb + " 8 at " + grid + ", 8*n*i" + shift + " + 8*range(0, n - 1, 1) must\n";
  }

  /// A loop over all rows but the first and the last.
  void sweep(const std::string &accesses, const char *kind = "independent") {
    const std::string footprint = noted(head(kind) + "index i from 1 step 1\n" + accesses);
    rank_.loop(footprint, arguments(), rows_ - 2, [](Int) {});
  }

  void everyRow(const std::string &accesses) {
    rank_.loop(noted(head("independent") + "index i from 0 step 1\n" + accesses), arguments(), rows_,
               [](Int) {});
  }

  void pipeline(const std::string &accesses) {
    const std::string indices = "index i from 1 step 1\nindex j from 1 step 1\n";
    rank_.nest(noted(head("independent") + indices + accesses + "ordered\n"), arguments(), rows_ - 2,
               columns_ - 2, [](Int, Int) {});
  }

  /// Makes `v` a table of places in `u`, each in a neighbouring row.
  void fillWithNeighbours() {
    rank_.loop(head("independent") + "index i from 0 step 1\n" + row("write", "v"), arguments(), rows_,
               [&](Int i) {
                 for (Int j = 0; j < columns_; ++j)
                   storeAs(bytesAt(v_ + 8 * (columns_ * i + j)),
                           std::clamp<Int>(i + j % 3 - 1, 0, rows_ - 1) * columns_ + j);
               });
  }

  /// Long messages would leave out zeros.
  void fill() const {
    for (const Address grid : {u_, v_}) std::fill_n(bytesAt(grid), 8 * rows_ * columns_, std::byte{1});
  }

  /// Each row adds one element to `v`.
  void compact() {
    const std::string accesses =
        row("read", "u") + "read 8 at answer, 0 total\nplace 8 at v, 8*range(0, ?, 1)\n";
    sum_ = 0;
    rank_.loop(noted(head("independent") + "ordered\nindex i from 0 step 1\n" + accesses), arguments(), rows_,
               [&](Int) { ++sum_; });
  }

  void swap() { std::swap(u_, v_); }

  Int planningTime() const {
    Int total = 0;
    for (const char *text : footprints_) total += rank_.program.statementOf(text).planningTime();
    return total;
  }

private:
  static std::string head(const std::string &kind) {
    return kind + " 1 model\npointer u\npointer v\nint n\nint m\nobject answer\n";
  }
  std::vector<Int> arguments() const { return {u_, v_, columns_, rows_, addressOf(&sum_), sizeof sum_}; }
  std::string noted(std::string footprint) {
    footprints_.insert(observe::intern(footprint)->c_str());
    return footprint;
  }

  RunningRank &rank_;
  Int rows_, columns_;
  Address u_ = 0, v_ = 0;
  Int sum_ = 0;
  std::set<const char *> footprints_;
};

std::string row(const std::string &verb, const std::string &grid, int offset = 0) {
  return Grids::row(verb, grid, offset);
}
std::string stencil() {
  return row("write", "v") + row("read", "u", -1) + row("read", "u") + row("read", "u", 1);
}
constexpr const char *sum = "reduce sum f64 at answer, 0 must\n";

void jacobi(Grids &grids) {
  grids.sweep(stencil());
  grids.swap();
}

void fdtd(Grids &grids) {
  grids.sweep(row("read", "v") + row("write", "v") + row("read", "u") + row("read", "u", 1));
  grids.sweep(row("read", "u") + row("write", "u") + row("read", "v") + row("read", "v", -1));
}

void residual(Grids &grids) {
  grids.sweep(stencil() + sum);
  grids.sweep("read 8 at v, 8*n*i + 8 must\nwrite 8 at v, 8*n*i must\n", "plain");
  grids.swap();
}

/// The matrix is a band, which needs no index arrays.
void cg(Grids &grids) {
  grids.sweep(stencil());
  grids.sweep(row("read", "u") + row("read", "v") + sum);
  grids.sweep(row("read", "v") + sum);
  grids.sweep(row("read", "u") + row("write", "u") + row("read", "v"));
}

void seidel(Grids &grids) {
  const auto at = [](const std::string &verb, const char *shift) {
    return verb + " 8 at u, 8*n*i + 8*j" + shift + " must\n";
  };
  grids.pipeline(at("write", "") + at("read", " - 8*n") + at("read", " + 8*n") + at("read", " - 8") +
                 at("read", " + 8"));
}

void scan(Grids &grids) {
  grids.everyRow(row("read", "u") + row("write", "v") + "ordered\nread 8 at answer, 0 total\n");
}

void gather(Grids &grids) {
  grids.everyRow("read 8 at u, 8*range(0, n*m - 1, 1)\n" + row("write", "v"));
  grids.swap();
}

void transpose(Grids &grids) {
  grids.everyRow("read 8 at u, 8*i + 8*n*range(0, n - 1, 1)\n" + row("write", "v"));
  grids.swap();
}

/// The product of a matrix whose columns are in an index array. The array is scanned in the first step.
void sparse(Grids &grids) {
  grids.everyRow("read 8 at u, 8*load_i64(v, 8*n*i + 8*range(0, n - 1, 1))\n" + row("read", "v") + sum);
  grids.everyRow(row("write", "u"));
}

void dynamic(Grids &grids) { grids.everyRow(std::string(sum) + "schedule dynamic 1\n"); }

/// How a benchmark is run.
enum class Job {
  /// One thread for each rank.
  Whole,
  /// The same, but each rank keeps something for every other, so thousands would not fit in one process.
  Small,
  /// Every rank needs data from every other, and all are alike. Only the middle one runs.
  Lone
};
constexpr int mostSmallRanks = 256;

struct Benchmark {
  const char *name;
  void (*step)(Grids &);
  Job job = Job::Whole;
};
constexpr Benchmark benchmarks[] = {{"jacobi", jacobi},
                                    {"fdtd", fdtd},
                                    {"residual", residual},
                                    {"cg", cg},
                                    {"seidel", seidel},
                                    {"scan", scan},
                                    {"gather", gather, Job::Lone},
                                    {"transpose", transpose, Job::Lone},
                                    {"sparse", sparse, Job::Small},
                                    {"compaction", [](Grids &grids) { grids.compact(); }, Job::Small},
                                    {"dynamic", dynamic, Job::Small}};

/// The middle rank of a job whose other ranks are imagined. Each message is complete at once, and moves
/// nothing.
class LoneRank final : public Communicator {
public:
  explicit LoneRank(int ranks) { join(ranks / 2, ranks, INT_MAX); }

  std::unique_ptr<Datatype> describe(std::span<const Strip> /*strips*/) override {
    return std::make_unique<Datatype>();
  }
  [[noreturn]] void abort(int status) override { std::exit(status); }

  SentTotals sent;

private:
  std::uintptr_t startMessage(Lane /*lane*/, int /*tag*/, const Message &message) override {
    if (!message.incoming) sent = {sent.messages + 1, sent.bytes + message.size};
    return 0;
  }
  bool isComplete(std::uintptr_t /*handle*/) override { return true; }
  std::optional<Arrival> probe(Lane /*lane*/, int /*tag*/) override { return std::nullopt; }
  void pause(std::chrono::nanoseconds /*waited*/) override {}
};

struct Cost {
  Int messages = 0, bytes = 0, firstBytes = 0, planning = 0;
};

/// What the second step sends, the bytes of the first, and the time for the plans of both.
Cost costOn(RunningRank &rank, const Benchmark &benchmark, const std::function<SentTotals()> &sent) {
  Grids grids(rank, benchmark.step == transpose);
  if (benchmark.step == sparse) grids.fillWithNeighbours();
  if (benchmark.step == gather) grids.fill();
  const SentTotals start = sent();
  benchmark.step(grids);
  const SentTotals before = sent();
  benchmark.step(grids);
  const SentTotals after = sent();
  return {after.messages - before.messages, after.bytes - before.bytes, before.bytes - start.bytes,
          grids.planningTime()};
}

Cost costOnLoneRank(const Benchmark &benchmark, int ranks) {
  Cost cost;
  RunningRank::runJob(1, [&](RunningRank & /*rank*/) {
    LoneRank lone(ranks);
    RunningRank middle(lone);
    cost = costOn(middle, benchmark, [&] { return lone.sent; });
  });
  return cost;
}

void measure(const Benchmark &benchmark, int ranks) {
  if (benchmark.job == Job::Small && ranks > mostSmallRanks) return;
  // Planning is timed on a lone rank, since among many threads the clock would count the others' turns.
  std::vector<Cost> costs{benchmark.job == Job::Small ? Cost{} : costOnLoneRank(benchmark, ranks)};
  const Int planning = costs[0].planning;
  if (benchmark.job != Job::Lone) {
    costs.resize(ranks);
    RunningRank::runJob(ranks, [&](RunningRank &rank) {
      const Communicator &comm = rank.program.comm;
      costs[comm.rank()] = costOn(rank, benchmark, [&] { return sentSoFar(comm); });
    });
  }
  const auto most = [&](Int Cost::*figure) { return std::ranges::max(costs, {}, figure).*figure; };
  std::printf("%s %d %ld %ld %ld %.9f\n", benchmark.name, ranks, most(&Cost::messages), most(&Cost::bytes),
              most(&Cost::firstBytes), 1e-9 * planning);
  std::fflush(stdout);
}

} // namespace

/// For each number of ranks that is given, prints the benchmark, the ranks, the messages, the bytes, those of
/// the first step, and the seconds spent on plans.
int main(int argc, char **argv) {
  for (const Benchmark &benchmark : benchmarks)
    for (const char *word : std::span(argv + 1, argc - 1)) measure(benchmark, std::max(std::atoi(word), 2));
}
