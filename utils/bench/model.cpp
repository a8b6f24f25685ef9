// Runs the loops of the benchmarks on ranks that are threads, and counts what a step makes the busiest rank
// send. The loops have footprints and no bodies. Each rank has the same rows, however many there are.
#include "RunningRank.h"

#include <cstdio>

using namespace hpdl;
using test::RunningRank;

namespace {

constexpr Int rowsEach = 4, columns = 256;

/// Two grids, and a number to reduce into.
class Grids {
public:
  explicit Grids(RunningRank &rank) : rank_(rank), rows_(rowsEach * rank.program.comm.size()) {
    u_ = addressOf(rank.allocate(rows_ * columns).data());
    v_ = addressOf(rank.allocate(rows_ * columns).data());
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

  void pipeline(const std::string &accesses) {
    const std::string indices = "index i from 1 step 1\nindex j from 1 step 1\n";
    rank_.nest(noted(head("independent") + indices + accesses + "ordered\n"), arguments(), rows_ - 2,
               columns - 2, [](Int, Int) {});
  }

  void swap() { std::swap(u_, v_); }

  Int planningTime() const {
    Int total = 0;
    for (const char *text : footprints_) total += rank_.program.statementOf(text).planningTime();
    return total;
  }

private:
  static std::string head(const std::string &kind) {
    return kind + " 1 model\npointer u\npointer v\nint n\nobject answer\n";
  }
  std::vector<Int> arguments() const { return {u_, v_, columns, addressOf(&sum_), sizeof sum_}; }
  std::string noted(std::string footprint) {
    footprints_.insert(observe::intern(footprint)->c_str());
    return footprint;
  }

  RunningRank &rank_;
  Int rows_;
  Address u_ = 0, v_ = 0;
  double sum_ = 0;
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

struct Benchmark {
  const char *name;
  void (*step)(Grids &);
};
constexpr Benchmark benchmarks[] = {
    {"jacobi", jacobi}, {"fdtd", fdtd}, {"residual", residual}, {"cg", cg}, {"seidel", seidel}};

void measure(const Benchmark &benchmark, int ranks) {
  std::vector<SentTotals> sent(ranks);
  std::vector<Int> planning(ranks);
  RunningRank::runJob(ranks, [&](RunningRank &rank) {
    Communicator &comm = rank.program.comm;
    Grids grids(rank);
    benchmark.step(grids);
    const SentTotals before = sentSoFar(comm);
    benchmark.step(grids);
    const SentTotals after = sentSoFar(comm);
    sent[comm.rank()] = {after.messages - before.messages, after.bytes - before.bytes};
    planning[comm.rank()] = grids.planningTime();
  });
  // The median leaves out the threads that were interrupted.
  std::ranges::sort(planning);
  std::printf("%s %d %ld %ld %.9f\n", benchmark.name, ranks,
              std::ranges::max(sent, {}, &SentTotals::messages).messages,
              std::ranges::max(sent, {}, &SentTotals::bytes).bytes, 1e-9 * planning[ranks / 2]);
}

} // namespace

/// For each number of ranks that is given, prints the benchmark, the ranks, the messages, the bytes, and the
/// seconds spent on plans.
int main(int argc, char **argv) {
  for (const Benchmark &benchmark : benchmarks)
    for (const char *word : std::span(argv + 1, argc - 1)) measure(benchmark, std::max(std::atoi(word), 2));
}
