#include "tiles/Batch.h"

#include "comm/Packing.h"

namespace hpdl::tiles {
namespace {

/// More of a spread array than this is not given to every rank for the sake of tiles.
constexpr Int mostCommonBytes = Int{4} << 20;

/// Any division will do in which each rank has its tiles, so the gaps between those are cut in the middle.
std::vector<Run> divide(Run all, const std::vector<Run> &tiled) {
  std::vector<std::size_t> order;
  for (std::size_t rank = 0; rank < tiled.size(); ++rank)
    if (!tiled[rank].empty()) order.push_back(rank);
  std::ranges::sort(order, {}, [&](std::size_t rank) { return tiled[rank]; });
  std::vector<Run> owned(tiled.size());
  if (order.empty()) owned[0] = all;
  for (std::size_t k = 0; k < order.size(); ++k)
    owned[order[k]] = {k == 0 ? all.begin : owned[order[k - 1]].end,
                       k + 1 == order.size() ? all.end
                                             : (tiled[order[k]].end + tiled[order[k + 1]].begin) / 2};
  return owned;
}

/// What the steady bands, or the fixed ones, write in these iterations.
Region addressesWritten(const Sweep &sweep, Run iterations, Grids &grids, bool steady) {
  Region addresses;
  for (const Band &band : sweep.bands)
    for (const Sweep::Written &written : sweep.written)
      if (band.writes && band.isSteady() == steady && written.grid == band.grid)
        addresses |= grids.addressesOf(band.grid, written.bytes & Region(band.bytesOf(iterations)));
  return addresses;
}

} // namespace

Batch::Batch(const Wavefront &wavefront, Grids &grids, Arrays *arrays, std::size_t firstStep,
             std::size_t lastStep)
    : wavefront_(wavefront), grids_(grids), arrays_(arrays),
      ranks_(arrays == nullptr ? Ranks() : arrays->ranks()), firstStep_(firstStep) {
  objection_ = fetchCommonData();
  if (objection_ != Reason::None) return;
  std::vector<Run> hulls(grids.size());
  for (const Sweep &sweep : wavefront.distinct())
    for (const Band &band : sweep.bands) hulls[band.grid] = hulls[band.grid].joined(band.hull);
  for (int grid = 0; grid < std::ssize(hulls); ++grid) {
    std::optional<Grids::Homes> homes = grids.homesIn(grid, hulls[grid]);
    if (!homes) {
      objection_ = Reason::NotRowBlocks;
      return;
    }
    homes_.push_back(std::move(*homes));
  }

  const Shares shares = exchangeShares(findInterior(wavefront, homes_));
  double all = 0, tiled = 0;
  for (std::size_t m = 0; m < wavefront.sweeps().size(); ++m) {
    const Sweep &sweep = *wavefront.sweeps()[m];
    parts_.push_back({&sweep, shares[ranks_.me][m].tiled, wavefront.lag(m), wavefront.columnLag(m)});
    for (const Band &band : sweep.bands) {
      if (m + lastStep < wavefront.sweeps().size() || !band.isSteady()) continue;
      const auto weight = static_cast<double>(grids.bytesIn(band.grid, band.stride));
      all += weight * static_cast<double>(sweep.counts[0]);
      for (const std::vector<Share> &ofRank : shares)
        tiled += weight * static_cast<double>(ofRank[m].tiled.size());
    }
  }
  tiledShare_ = all > 0 ? tiled / all : 0;
  for (std::size_t m = 0; m < parts_.size() && tiled > 0; ++m) planEdges(m, shares);

  // Without the extents of allocations, only bytes that the program is sure to write are known to exist.
  const auto isSure = [](const Sweep &sweep) {
    return std::ranges::all_of(sweep.written, &Sweep::Written::sure);
  };
  if (speculates() && grids.isAlone() && !std::ranges::all_of(wavefront.distinct(), isSure))
    objection_ = Reason::NoRoomToUndo;
}

bool Batch::speculates() const {
  return std::ranges::any_of(wavefront_.distinct(), [](const Sweep &sweep) { return sweep.reduces; });
}

Region Batch::addressesAt(Run positions) const {
  std::map<int, std::vector<Run>> bytes;
  for (const Part &part : parts_)
    for (const Band &band : part.sweep->bands)
      if (const Run run =
              band.bytesOf(part.tiled & Run{positions.begin - part.lag, positions.end - part.lag});
          band.isSteady() && !run.empty())
        bytes[band.grid].push_back(run);
  Region addresses;
  for (auto &[grid, runs] : bytes) addresses |= grids_.addressesOf(grid, Region(std::move(runs)));
  return addresses;
}

Reason Batch::fetchCommonData() {
  if (arrays_ == nullptr) return Reason::None;
  std::vector<std::pair<Block, Region>> wanted;
  Int bytes = 0;
  for (const Sweep &sweep : wavefront_.distinct())
    for (const auto *bands : {&sweep.bands, &sweep.looks})
      for (const Band &band : *bands)
        if (!band.isSteady() && !wavefront_.isWritten(band))
          grids_.forEachPart(band.grid, Region(band.hull), [&](const Block &block, const Region &part) {
            bytes +=
                wanted.emplace_back(block, part & arrays_->find(block.start)->state->stale).second.bytes();
          });
  if (bytes > mostCommonBytes) return Reason::NotRowBlocks;
  for (const auto &[block, region] : wanted)
    if (!region.empty()) grids_.fetch(block, region);
  return Reason::None;
}

Batch::Shares Batch::exchangeShares(std::vector<Share> mine) {
  if (arrays_ == nullptr) return {std::move(mine)};
  Writer writer;
  for (const Share &share : mine) {
    std::vector<Run> runs = share.writing.runs();
    runs.push_back(share.tiled);
    writer.putSmall(std::ssize(runs));
    for (const Run run : runs) {
      writer.putSmall(run.begin);
      writer.putSmall(run.end);
    }
  }
  Shares all;
  for (const std::vector<std::byte> &bytes :
       arrays_->comm().allgather(std::as_bytes(std::span(writer.bytes)))) {
    std::vector<Share> &shares = all.emplace_back(mine.size());
    Reader reader({reinterpret_cast<const char *>(bytes.data()), bytes.size()});
    for (Share &share : shares)
      for (Int left = reader.getSmall(); left > 0; --left) {
        const Run run{reader.getSmall(), reader.getSmall()};
        if (left > 1)
          share.writing.append(run);
        else
          share.tiled = run;
      }
  }
  // Two ranks can both claim only iterations that touch nothing which changes, so either may drop them.
  for (std::size_t m = 0; m < mine.size(); ++m) {
    std::vector<Run *> runs;
    runs.reserve(all.size());
    for (std::vector<Share> &shares : all) runs.push_back(&shares[m].tiled);
    std::ranges::stable_sort(runs, {}, [](const Run *run) { return *run; });
    for (Int taken = 0; Run * run : runs) {
      *run = run->end > taken ? Run{std::max(run->begin, taken), run->end} : Run{};
      taken = std::max(taken, run->end);
    }
  }
  return all;
}

void Batch::planEdges(std::size_t sweep, const Shares &shares) {
  Part &part = parts_[sweep];
  std::vector<Run> tiled;
  tiled.reserve(shares.size());
  for (const std::vector<Share> &ofRank : shares) tiled.push_back(ofRank[sweep].tiled);
  const std::vector<Run> owned = divide(part.sweep->all(), tiled);
  const Region done(tiled);
  const bool twice = runsTwice(*part.sweep, wavefront_);
  std::vector<Region> edges;
  for (std::size_t rank = 0; rank < shares.size(); ++rank) {
    const Region &writing = shares[rank][sweep].writing;
    // A rank that has a wall runs all the iterations again, and puts back what they do to its tiles.
    const bool again = twice && writing == Region(part.sweep->all());
    edges.push_back(again ? writing : (part.sweep->reduces ? writing | Region(owned[rank]) : writing) - done);
    if (again && std::cmp_equal(rank, ranks_.me))
      part.kept = addressesWritten(*part.sweep, part.tiled, grids_, true);
  }
  part.owned = owned[ranks_.me];
  for (const Region &some : {edges[ranks_.me] & Region(part.owned), edges[ranks_.me] - Region(part.owned)})
    std::ranges::copy(some.runs(), std::back_inserter(part.edges));
  std::ranges::sort(part.edges);
  if (arrays_ != nullptr) planFetches(part, edges);
}

void Batch::planFetches(Part &part, const std::vector<Region> &edges) {
  Transfers transfers;
  for (int rank = 0; rank < ranks_.size; ++rank) {
    std::map<int, std::vector<Run>> reads;
    for (const Run run : edges[rank].runs())
      for (const Band &band : part.sweep->bands)
        if (const Run bytes = band.bytesOf(run); band.reads && !bytes.empty())
          reads[band.grid].push_back(bytes);
    for (auto &[grid, runs] : reads) {
      const Grids::Homes &homes = homes_[grid];
      const Region read(std::move(runs));
      const Region elsewhere = rank == ranks_.me ? (read & homes.covered) - homes.mine : read & homes.mine;
      grids_.forEachPart(grid, (elsewhere & homes.stale) | (elsewhere & wavefront_.written(grid)),
                         [&](const Block &block, Region bytes) {
                           if (rank != ranks_.me) return transfers.send(rank, block.start, std::move(bytes));
                           for (auto &[home, some] : arrays_->find(block.start)->state->layout->byHome(bytes))
                             transfers.receive(home, block.start, std::move(some));
                         });
    }
  }
  part.before = arrays_->exchange(transfers);
}

/// The steps will run again at least as far as their first reduction, and write what they have overwritten by
/// then without reading it.
Region Batch::inputs() const {
  std::vector<Region> needed, read(homes_.size());
  needed.reserve(homes_.size());
  for (int grid = 0; grid < std::ssize(homes_); ++grid) needed.push_back(wavefront_.written(grid));
  for (const Sweep *sweep : std::span(wavefront_.sweeps()).first(firstStep_)) {
    for (const Band &band : sweep->bands)
      if (band.reads) read[band.grid] |= Region(band.hull);
    for (const auto &[grid, bytes, sure] : sweep->written)
      if (sure) needed[grid] -= bytes - read[grid];
    if (sweep->reduces) break;
  }
  Region addresses;
  for (int grid = 0; grid < std::ssize(needed); ++grid)
    addresses |= grids_.addressesOf(grid, needed[grid] - (homes_[grid].covered - homes_[grid].mine));
  return addresses;
}

void Batch::start(Snapshot &inputs) {
  if (speculates()) inputs.take(this->inputs());
  Region walls;
  for (const Sweep &sweep : wavefront_.distinct())
    if (runsTwice(sweep, wavefront_)) walls |= addressesWritten(sweep, sweep.all(), grids_, false);
  walls_.take(walls);
  for (int grid = 0; grid < std::ssize(homes_) && arrays_ != nullptr; ++grid)
    grids_.forEachPart(grid, wavefront_.written(grid), [&](const Block &block, const Region &bytes) {
      Array &array = *arrays_->find(block.start);
      State state = *array.state;
      const Region homed = bytes & state.layout->covered();
      state.stale |= homed;
      state.indeterminate -= homed;
      state.dropCopies(bytes);
      if (!(state == *array.state)) arrays_->setState(array, arrays_->intern(std::move(state)));
    });
}

} // namespace hpdl::tiles
