#include "tiles/Interior.h"

namespace hpdl::tiles {
namespace {

/// Whether the iterations may have to run in order, so that a rank runs all of them or none.
bool needsOrder(const Sweep &sweep, bool twice) {
  if (!sweep.unasserted && !sweep.accumulates) return false;
  for (const Band &write : sweep.bands)
    for (const Band &other : sweep.bands) {
      if (!write.writes || !write.meets(other) || (!other.writes && !sweep.unasserted)) continue;
      if (write.isSteady() && other.isSteady() ? write.row.joined(other.row).size() > write.stride : !twice)
        return true;
    }
  return false;
}

Run longestIn(const Region &iterations) {
  const std::vector<Run> runs = iterations.runs();
  return runs.empty() ? Run{} : std::ranges::max(runs, {}, &Run::size);
}

class Finder {
public:
  Finder(const Wavefront &wavefront, const std::vector<Grids::Homes> &homes)
      : wavefront_(wavefront), homes_(homes), late_(homes.size()) {
    // Such walls are written in the first tiles, and so before the sweeps that come earlier have got there.
    for (const Sweep &sweep : wavefront.distinct())
      for (const Band &band : sweep.bands)
        if (band.writes && !band.isSteady() && runsTwice(sweep, wavefront)) postpone(band, band.hull);
  }

  Share next(const Sweep &sweep) {
    const auto [known, added] = alone_.try_emplace(&sweep);
    if (added) known->second = byItself(sweep);
    Region possible = known->second.possible;
    for (const Band &band : sweep.bands)
      if (!band.isSteady()) postpone(band, band.hull);
    for (const Band &band : sweep.bands) {
      if (!band.isSteady()) continue;
      possible -= band.iterationsAt(late_[band.grid].written);
      if (band.writes) possible -= band.iterationsAt(late_[band.grid].read);
    }
    const Run tiled = longestIn(possible);
    for (const Band &band : sweep.bands)
      for (const Run rest : {Run{0, tiled.begin}, Run{tiled.end, sweep.counts[0]}})
        if (band.isSteady()) postpone(band, band.bytesOf(rest));
    return {tiled, known->second.writing};
  }

private:
  struct Alone {
    Region possible, writing;
  };
  /// What the iterations that are left for later touch. Those of other ranks are among them.
  struct Late {
    Region read, written;
  };

  void postpone(const Band &band, Run bytes) {
    if (bytes.empty() || !wavefront_.isWritten(band)) return;
    (band.writes ? late_[band.grid].written : late_[band.grid].read) |= Region(bytes);
  }

  /// Leaving other sweeps aside.
  Alone byItself(const Sweep &sweep) const {
    const bool twice = runsTwice(sweep, wavefront_);
    Region possible(sweep.all()), writing;
    bool isPlaced = false;
    for (const Band &band : sweep.bands) {
      const auto &[mine, covered, stale] = homes_[band.grid];
      const Region hull(band.hull), written = hull & wavefront_.written(band.grid);
      if (band.writes) writing |= band.iterationsAt(written - (covered - mine));
      if (band.isSteady()) {
        possible -= band.iterationsAt(written - mine) | band.iterationsAt((hull & stale) - mine);
        isPlaced |= wavefront_.isWritten(band);
      } else if (wavefront_.isWritten(band) && !(twice && band.iterations == sweep.all())) {
        possible -= Region(band.iterations);
      }
    }
    if (!isPlaced) possible = {};
    if (needsOrder(sweep, twice)) return {{}, writing.empty() ? Region() : Region(sweep.all())};
    return {possible, writing};
  }

  const Wavefront &wavefront_;
  const std::vector<Grids::Homes> &homes_;
  std::map<const Sweep *, Alone> alone_;
  std::vector<Late> late_;
};

} // namespace

bool runsTwice(const Sweep &sweep, const Wavefront &wavefront) {
  const auto hasWrite = [&](bool steady) {
    return std::ranges::any_of(sweep.bands, [&](const Band &band) {
      return band.writes && band.isSteady() == steady && (steady || band.iterations == sweep.all());
    });
  };
  return hasWrite(true) && hasWrite(false) && !sweep.reduces &&
         std::ranges::all_of(sweep.written, &Sweep::Written::sure) &&
         std::ranges::none_of(sweep.bands,
                              [&](const Band &band) { return band.reads && wavefront.isWritten(band); });
}

std::vector<Share> findInterior(const Wavefront &wavefront, const std::vector<Grids::Homes> &homes) {
  Finder finder(wavefront, homes);
  std::vector<Share> shares;
  shares.reserve(wavefront.sweeps().size());
  for (const Sweep *sweep : wavefront.sweeps()) shares.push_back(finder.next(*sweep));
  return shares;
}

} // namespace hpdl::tiles
