#include "tiles/Wavefront.h"

namespace hpdl::tiles {
namespace {

/// How far a band must stay behind one of an earlier sweep that it meets.
using Distance = Int(const Sweep &first, const Band &earlier, const Band &band);

Int rowsBehind(const Sweep &, const Band &earlier, const Band &band) {
  return ceilDiv(band.row.end - earlier.row.begin, band.stride) - 1;
}

Int columnsBehind(const Sweep &first, const Band &earlier, const Band &band) {
  const Int most = first.counts[1] - 1, step = band.columnStride;
  if (step == 0 || step != earlier.columnStride) return most;
  // Two iterations meet where their distance in bytes lies between these, give or take whole rows.
  const Int least = band.column.begin - (earlier.column.end - 1),
            greatest = band.column.end - 1 - earlier.column.begin;
  const Int rows = floorDiv(most * step - least, band.stride);
  return std::min(most, floorDiv(greatest + rows * band.stride, step));
}

std::vector<Int> findLags(const std::vector<const Sweep *> &sweeps, Distance *behind) {
  // How far one sweep must stay behind another, if at all.
  std::map<std::pair<const Sweep *, const Sweep *>, std::optional<Int>> distances;
  const auto distanceOf = [&](const Sweep &first, const Sweep &second) {
    std::optional<Int> distance;
    for (const Band &earlier : first.bands)
      for (const Band &band : second.bands)
        if ((earlier.writes || band.writes) && earlier.isSteady() && band.isSteady() && earlier.meets(band))
          distance = std::max(distance.value_or(noLow), behind(first, earlier, band));
    return distance;
  };
  std::vector<Int> lags;
  for (std::size_t m = 0; m < sweeps.size(); ++m) {
    Int lag = 0;
    for (std::size_t earlier = 0; earlier < m; ++earlier) {
      const auto [known, added] = distances.try_emplace({sweeps[earlier], sweeps[m]});
      if (added) known->second = distanceOf(*sweeps[earlier], *sweeps[m]);
      if (known->second) lag = std::max(lag, lags[earlier] + *known->second);
    }
    lags.push_back(lag);
  }
  return lags;
}

} // namespace

Wavefront::Wavefront(std::span<const Sweep *const> recorded, Grids &grids)
    : written_(grids.size()), hullsWritten_(grids.size()) {
  std::map<const Sweep *, const Sweep *> copies;
  for (const Sweep *sweep : recorded) {
    const Sweep *&copy = copies[sweep];
    if (copy == nullptr) copy = &distinct_.emplace_back(*sweep);
    if (sweep->isLoop) sweeps_.push_back(copy);
  }
  if (!moveIntoTables(grids)) {
    objection_ = Reason::OverlappingRows;
    return;
  }
  for (const Sweep &sweep : distinct_) {
    for (const Band &band : sweep.bands)
      if (band.writes) hullsWritten_[band.grid] |= Region(band.hull);
    for (const Sweep::Written &written : sweep.written) written_[written.grid] |= written.bytes;
  }
  // While a batch is recorded, its loops do not run.
  for (const Sweep &sweep : distinct_)
    if (std::ranges::any_of(sweep.looks, [&](const Band &band) { return isWritten(band); }))
      objection_ = Reason::LooksAtArray;
  if (objection_ == Reason::None && isSparse(grids)) objection_ = Reason::NotRowBlocks;
  settleStrides();
  lags_ = findLags(sweeps_, rowsBehind);
  columnLags_ = findLags(sweeps_, columnsBehind);
  measure(grids);
}

/// A loop along a wall reaches one row of a table, and takes that for an array of its own.
bool Wavefront::moveIntoTables(Grids &grids) {
  if (!grids.sortRows()) return false;
  for (Sweep &sweep : distinct_) {
    for (auto *bands : {&sweep.bands, &sweep.looks})
      for (Band &band : *bands) {
        const auto place = grids.placeOf(band.grid, band.hull);
        if (!place) return false;
        if (place->grid == band.grid) continue;
        band.grid = place->grid;
        band.hull = {band.hull.begin + place->shift, band.hull.end + place->shift};
        band.stride = 0;
      }
    for (Sweep::Written &written : sweep.written) {
      const auto place = grids.placeOf(written.grid, written.bytes.hull());
      if (!place) return false;
      written = {place->grid, written.bytes.shifted(place->shift), written.sure};
    }
  }
  return true;
}

/// A loop that goes through a cube plane by plane spans all of it in each step, but comes back to none of it.
bool Wavefront::isSparse(const Grids &grids) const {
  constexpr Int sparsest = 16;
  Int spanned = 0, touched = 0;
  for (int grid = 0; grid < std::ssize(written_); ++grid) {
    touched += written_[grid].bytes();
    spanned += (grids.isTable(grid) ? written_ : hullsWritten_)[grid].bytes();
  }
  return sparsest * touched < spanned;
}

/// An array has the stride of its longest band. A band with another, as along a wall, counts as fixed.
void Wavefront::settleStrides() {
  std::vector<Band *> steady;
  for (Sweep &sweep : distinct_)
    for (Band &band : sweep.bands)
      if (band.isSteady() && isWritten(band)) steady.push_back(&band);
  std::ranges::stable_sort(steady, std::greater(), [](const Band *band) { return band->hull.size(); });
  for (auto band = steady.begin(); band != steady.end(); ++band)
    if (std::any_of(steady.begin(), band, [&](const Band *longer) {
          return longer->isSteady() && longer->meets(**band) && longer->stride != (*band)->stride;
        }))
      (*band)->stride = 0;
}

void Wavefront::measure(const Grids &grids) {
  for (const Sweep *sweep : sweeps_) size_.columns = std::min(size_.columns, sweep->counts[1]);
  std::vector<const Band *> steady, arrays;
  for (const Sweep &sweep : distinct_)
    for (const Band &band : sweep.bands)
      if (band.isSteady()) steady.push_back(&band);
  std::ranges::stable_sort(steady, std::greater(), [](const Band *band) { return band->hull.size(); });
  for (const Band *band : steady) {
    if (isWritten(*band)) size_.reach = std::max(size_.reach, ceilDiv(band->row.size(), band->stride));
    if (std::ranges::any_of(arrays, [&](const Band *known) { return known->meets(*band); })) continue;
    arrays.push_back(band);
    const Int rowBytes = grids.bytesIn(band->grid, band->stride);
    size_.rowBytes += rowBytes;
    size_.bytes += ceilDiv(band->hull.size(), band->stride) * rowBytes;
  }
}

} // namespace hpdl::tiles
