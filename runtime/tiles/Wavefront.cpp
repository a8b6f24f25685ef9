#include "tiles/Wavefront.h"

namespace hpdl::tiles {
namespace {

/// One allocation, while a batch is planned.
struct Slab {
  Block block;
  State state;
  Region written;
  /// What every rank reads, wherever its rows are.
  Region common;
};

class Planner {
public:
  Planner(const Wavefront &wavefront, Ranks ranks, Store &store)
      : sweeps_(wavefront.sweeps()), ranks_(ranks), store_(store) {}

  std::optional<Batch> plan() {
    if (!collect()) return std::nullopt;
    Batch batch;
    std::map<int, std::vector<Run>> iterations;
    for (int rank = std::max(ranks_.me - 1, 0); rank <= std::min(ranks_.me + 1, ranks_.size - 1); ++rank)
      iterations[rank] = iterationsOf(rank);
    batch.iterations = iterations[ranks_.me];
    for (const Sweep *sweep : sweeps_) batch.owned.push_back(ownedIn(*sweep));

    for (Slab &slab : slabs_) {
      State &state = slab.state;
      gather(slab.block, state, slab.common, ranks_, batch.before);
      for (const auto &[rank, runs] : iterations) {
        const Region needed = readBy(runs, slab.block) & state.stale;
        if (rank != ranks_.me) {
          lend(slab.block, state, rank, needed, batch.before);
          continue;
        }
        for (const auto &[home, part] : state.layout->byHome(needed))
          if (!iterations.contains(home)) return std::nullopt;
        borrow(slab.block, state, needed, batch.before);
      }
      state.stale |= slab.written;
      state.indeterminate -= slab.written;
      if (!slab.written.empty()) state.dropCopies(slab.written);
      batch.changes.emplace_back(slab.block, std::move(state));
    }
    return batch;
  }

private:
  Slab &slabOf(const Block &block) {
    const auto at = std::ranges::find(slabs_, block, &Slab::block);
    return at != slabs_.end() ? *at : slabs_.emplace_back(Slab{block, store_.state(block), {}, {}});
  }

  bool collect() {
    for (const Sweep *sweep : sweeps_) {
      for (const Band &band : sweep->bands) {
        if (store_.find(band.block.start) != band.block) return false;
        Slab &slab = slabOf(band.block);
        const Layout &layout = *slab.state.layout;
        const Region hull(band.hull);
        const Region mine = layout.mine() & hull;
        if (band.writes && (!layout.covered().covers(hull) || mine != Region(mine.hull()))) return false;
        if (band.stride != 0) continue;
        if (band.moves && slab.state.stale.overlaps(band.hull)) return false;
        slab.common |= hull;
      }
      for (const auto &[block, region] : sweep->written) slabOf(block).written |= region;
    }
    return true;
  }

  /// Those that write the rank's own bytes, and those that they depend on.
  std::vector<Run> iterationsOf(int rank) {
    std::map<Address, Layout> layouts;
    for (const Slab &slab : slabs_) layouts.try_emplace(slab.block.start, slab.state.layout->pieces(), rank);
    std::vector<Run> runs(sweeps_.size());
    for (std::size_t m = sweeps_.size(); m-- > 0;)
      for (const Band &write : sweeps_[m]->bands) {
        if (!write.writes) continue;
        Run wanted = (layouts[write.block.start].mine() & Region(write.hull)).hull();
        for (std::size_t later = m + 1; later < sweeps_.size(); ++later)
          for (const Band &read : sweeps_[later]->bands)
            if (read.reads && read.meets(write))
              wanted = wanted.joined(read.bytesOf(runs[later]) & read.hull & write.hull);
        runs[m] = runs[m].joined(write.iterationsAt(wanted) & Run{0, sweeps_[m]->counts[0]});
      }
    return runs;
  }

  Region readBy(const std::vector<Run> &iterations, const Block &block) const {
    std::vector<Run> runs;
    for (std::size_t m = 0; m < sweeps_.size(); ++m)
      for (const Band &band : sweeps_[m]->bands)
        if (band.reads && band.stride != 0 && band.block == block)
          runs.push_back(band.bytesOf(iterations[m]) & band.hull);
    return Region(std::move(runs));
  }

  /// An iteration counts for the home of the start of its row.
  Int ownedIn(const Sweep &sweep) {
    const auto write = std::ranges::find(sweep.bands, true, &Band::writes);
    const Int count = sweep.counts[0];
    if (write == sweep.bands.end()) return ranks_.me == 0 ? count : 0;
    const Run mine = (slabOf(write->block).state.layout->mine() & Region(write->hull)).hull();
    const auto firstAt = [&](Int byte) -> Int {
      if (byte == write->hull.begin || byte == write->hull.end) return byte == write->hull.end ? count : 0;
      return std::clamp<Int>(ceilDiv(byte - write->row.begin, write->stride), 0, count);
    };
    return firstAt(mine.end) - firstAt(mine.begin);
  }

  const std::vector<const Sweep *> &sweeps_;
  Ranks ranks_;
  Store &store_;
  /// In the order in which they first appear, which is that of the parts of a message.
  std::vector<Slab> slabs_;
};

} // namespace

Obstacle Wavefront::add(const Sweep &sweep) {
  if (sweep.obstacle) return sweep.obstacle;
  sweeps_.push_back(&sweep);
  Int &lag = lags_.emplace_back(0);
  for (std::size_t m = 0; m < sweeps_.size(); ++m)
    for (const Band &earlier : sweeps_[m]->bands)
      for (const Band &band : sweep.bands) {
        if (!(earlier.writes || band.writes) || !earlier.meets(band)) continue;
        if (earlier.stride != band.stride) return {Reason::UnequalStrides, earlier.name(), band.name()};
        if (m + 1 < sweeps_.size()) lag = std::max(lag, lags_[m] + earlier.iterationsAt(band.row).end - 1);
      }
  return {};
}

Wavefront::Size Wavefront::size() const {
  Size size;
  std::vector<const Band *> arrays;
  for (const Sweep *sweep : sweeps_)
    for (const Band &band : sweep->bands) {
      if (band.stride == 0) continue;
      size.reach = std::max(size.reach, ceilDiv(band.row.size(), band.stride));
      if (std::ranges::any_of(arrays, [&](const Band *known) { return known->meets(band); })) continue;
      arrays.push_back(&band);
      size.rowBytes += band.stride;
      size.bytes += band.hull.size();
    }
  return size;
}

std::optional<Batch> planBatch(const Wavefront &wavefront, Ranks ranks, Store &store) {
  return Planner(wavefront, ranks, store).plan();
}

} // namespace hpdl::tiles
