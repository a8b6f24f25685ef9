// Runs an `ordered` loop that has running totals. Each rank tries its iterations to see what they add, puts
// everything back, and runs them again from the sum of what the ranks before it add.
#include "evaluate/Scalar.h"
#include "execute/Program.h"
#include "execute/SharedLoop.h"

#include <bit>
#include <cstring>

namespace hpdl {
namespace {

/// Totals wrap round at their own width, so they need no sign.
using Word = std::uint64_t;
static_assert(std::endian::native == std::endian::little);

Word cut(Word value, const ScanPlan::Total &total) { return value & ~Word{0} >> (64 - 8 * total.width); }

Word valueBefore(const ScanPlan::Total &total, Int iteration) {
  Word value = 0;
  std::memcpy(&value, bytesAt(total.start + iteration * total.stride), total.width);
  return value;
}

void setBefore(const ScanPlan::Total &total, Int iteration, Word value) {
  std::memcpy(bytesAt(total.start + iteration * total.stride), &value, total.width);
}

void addWords(std::span<std::byte> sums, std::span<const std::byte> more) {
  for (std::size_t at = 0; at < sums.size(); at += sizeof(Word)) {
    const Word sum = loadAs<Word>(&sums[at]) + loadAs<Word>(&more[at]);
    std::memcpy(&sums[at], &sum, sizeof sum);
  }
}

class Scan final : public SharedLoop {
public:
  static bool applies(Launch &launch) { return launch.plan().plan.scan.has_value(); }

  explicit Scan(Launch &launch)
      : SharedLoop(launch), totals_(cached_.plan.scan->totals), snapshot_(launch.program.snapshot),
        counts_(totals_.size()) {
    cached_.plan.schedule->advance(comm_.rank(), mine_);
  }

  std::string describe() const override { return "scan, " + describeIterations(); }

private:
  /// What one rank finds of one total.
  struct Count {
    Word start, added;
  };

  bool advance(Chunk &chunk) override {
    chunk = mine_;
    if (runs_ == 0 && !mine_[0].empty()) {
      beginTrial();
    } else if (runs_ <= 1) {
      if (!mine_[0].empty()) endTrial();
      scan();
    }
    return ++runs_ <= 2 && !mine_[0].empty();
  }

  void beginTrial() {
    snapshot_.take(cached_.plan.scan->tried);
    for (std::size_t k = 0; k < totals_.size(); ++k) {
      counts_[k].start = valueBefore(totals_[k], mine_[0].begin);
      // An element that has yet to be set might make the sum overflow.
      if (totals_[k].stride != 0) setBefore(totals_[k], mine_[0].begin, 0);
    }
  }

  void endTrial() {
    for (std::size_t k = 0; k < totals_.size(); ++k)
      counts_[k].added =
          cut(valueBefore(totals_[k], mine_[0].end) - (totals_[k].stride != 0 ? 0 : counts_[k].start),
              totals_[k]);
    snapshot_.restore();
    forgetChunks();
  }

  /// Collective. Gives each total the value that it has before this rank's iterations.
  void scan() {
    const Schedule &schedule = *cached_.plan.schedule;
    std::vector<Count> whole = counts_;
    std::vector<Word> below;
    for (Count &count : whole) {
      if (comm_.rank() != schedule.firstRank()) count.start = 0;
      below.push_back(count.added);
    }
    Int bytes = comm_.sumBelow(below);
    bytes += comm_.allreduce(std::as_writable_bytes(std::span(whole)), addWords);

    // The ranks have blocks of iterations, in their own order or in the opposite one.
    const bool ascends = schedule.firstRank() <= schedule.lastRank();
    for (std::size_t k = 0; k < totals_.size(); ++k) {
      const Word added = counts_[k].added, before = ascends ? below[k] : whole[k].added - below[k] - added;
      if (!totals_[k].slots.empty()) {
        const auto ranges = comm_.fromAll(Run{static_cast<Int>(before), static_cast<Int>(before + added)});
        bytes += static_cast<Int>((ranges.size() - 1) * sizeof(Run));
        for (const ScanPlan::Slots &slots : totals_[k].slots) bytes += assign(slots, ranges);
      }
      counts_[k].start = whole[k].start + before;
      lastValues_.push_back(whole[k].start + whole[k].added);
    }
    // Only now, since a total may lie among the bytes that have moved.
    for (std::size_t k = 0; k < totals_.size() && !mine_[0].empty(); ++k)
      setBefore(totals_[k], mine_[0].begin, counts_[k].start);
    observe::tell(&observe::Observer::received, statement_.site(), bytes);
  }

  /// Makes each rank the home of the slots that it may fill. `ranges` says, by rank, how far the total has
  /// come before its iterations and after them. Returns the bytes received.
  Int assign(const ScanPlan::Slots &slots, const std::vector<Run> &ranges) {
    const Block &block = slots.block;
    const Ranks ranks = arrays_.ranks();
    std::vector<Piece> pieces;
    Region filled;
    for (int rank = 0; rank < ranks.size; ++rank) {
      const auto offsetOf = [&](Int slot) {
        return std::min(slots.first + std::min(slot, block.size) * slots.width, block.size);
      };
      const Run bytes{offsetOf(ranges[rank].begin), offsetOf(ranges[rank].end)};
      if (bytes.empty()) continue;
      pieces.push_back({bytes, bytes.begin, {}, rank, true});
      filled |= Region(bytes);
      if (!maySpread(block)) broadcasts_.broadcast(rank, ranks, block.start, Region(bytes));
    }
    if (!maySpread(block) || filled.empty()) return 0;

    Array &array = *arrays_.find(block.start);
    State state = *array.state;
    Transfers moves;
    relayout(block, state, filled, std::move(pieces), ranks, moves);
    state.stale |= filled;
    state.indeterminate -= filled;
    state.dropCopies(filled);
    arrays_.setState(array, arrays_.intern(std::move(state)));
    // The plan has chosen these pages by the old homes.
    std::erase_if(cached_.spare,
                  [&](const auto &spare) { return &cached_.assumptions.arrayIn(spare.first) == &array; });
    return arrays_.exchange(moves).run();
  }

  void beforeDelivery() override {
    for (std::size_t k = 0; k < totals_.size(); ++k) {
      const ScanPlan::Total &total = totals_[k];
      HPDL_ASSERT(mine_[0].empty() ||
                  valueBefore(total, mine_[0].end) == cut(counts_[k].start + counts_[k].added, total));
    }
    observe::tell(&observe::Observer::received, statement_.site(), arrays_.exchange(broadcasts_).run());
    for (std::size_t k = 0; k < totals_.size(); ++k)
      if (totals_[k].stride == 0) setBefore(totals_[k], 0, lastValues_[k]);
  }

  const std::vector<ScanPlan::Total> &totals_;
  Snapshot &snapshot_;
  Chunk mine_{};
  int runs_ = 0;
  std::vector<Count> counts_;
  std::vector<Word> lastValues_;
  /// For arrays that are never spread.
  Transfers broadcasts_;
};

} // namespace

constinit const Strategy scanStrategy = strategyOf<Scan>();

} // namespace hpdl
