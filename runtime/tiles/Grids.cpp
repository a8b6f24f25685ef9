#include "tiles/Grids.h"

#include "fftw/Plans.h"
#include "memory/Extents.h"
#include "memory/Pages.h"

namespace hpdl::tiles {

std::optional<Block> Grids::find(Address address) {
  if (isAlone()) return Block{0, allAddresses.end, Storage::Heap};
  Array *array = arrays_->find(address);
  if (array == nullptr) return std::nullopt;
  array->unprotect();
  return array->block;
}

std::optional<Block> Grids::findIsolated(Address address) {
  if (isAlone()) return find(address);
  const std::optional<memory::Extent> extent = memory::findIsolated(bytesAt(address));
  return extent ? find(addressOf(extent->start)) : std::nullopt;
}

void Grids::fetch(const Block &block, const Region &region) {
  if (!isAlone() && maySpread(block)) arrays_->gather(*arrays_->find(block.start), region, site_);
}

bool Grids::load(Address address, void *to, Int size) {
  const Array *array = isAlone() ? nullptr : arrays_->find(address);
  if (array != nullptr &&
      (address + size > array->block.addresses().end ||
       array->state->stale.overlaps(Run{address - array->block.start, address + size - array->block.start})))
    return false;
  if (!memory::tryLoad(bytesAt(address), to, size)) return false;
  const auto *bytes = static_cast<const std::byte *>(to);
  loads_.push_back({address, {bytes, bytes + size}});
  return true;
}

const fftw::Plan *Grids::fftPlan(Address handle) { return fftw::findPlan(bytesAt(handle)); }

bool Grids::Load::holds() const {
  return memory::areEqual(bytes.data(), bytesAt(address), std::ssize(bytes));
}

std::optional<std::span<const Address>> Grids::rowsOf(Address table, Run entries) {
  constexpr Int width = sizeof(Address);
  Table &known = tables_[table];
  if (const Run all = known.entries.joined(entries); all != known.entries) {
    std::vector<Address> rows(all.size());
    const Address first = table + width * all.begin;
    if (!find(first)
             .value_or(Block{first, width * all.size()})
             .addresses()
             .holds(first + width * all.size() - 1) ||
        !memory::tryLoad(bytesAt(first), rows.data(), width * all.size()))
      return std::nullopt;
    known = {all, std::move(rows)};
  }
  return std::span(known.rows).subspan(entries.begin - known.entries.begin, entries.size());
}

Region Grids::tables() const {
  constexpr Int width = sizeof(Address);
  std::vector<Run> runs;
  runs.reserve(tables_.size());
  for (const auto &[start, table] : tables_)
    runs.push_back({start + width * table.entries.begin, start + width * table.entries.end});
  return Region(std::move(runs));
}

int Grids::gridOf(const Block &block) {
  const auto known = std::ranges::find(grids_, block, &Grid::block);
  const auto index = static_cast<int>(known - grids_.begin());
  if (known == grids_.end()) grids_.push_back({block});
  return index;
}

int Grids::gridOf(Address table, Run extent) {
  auto grid = std::ranges::find(grids_, table, &Grid::table);
  if (grid == grids_.end()) grid = grids_.insert(grid, {{}, table});
  grid->extent = grid->extent.joined(extent);
  return static_cast<int>(grid - grids_.begin());
}

void Grids::forEachBlock(int grid, Run hull, const std::function<void(const Block &, Run, Int)> &visit) {
  const auto &[block, address, extent] = grids_[grid];
  if (hull.empty()) return;
  if (address == 0) return visit(block, hull, 0);
  const Table &table = tables_.at(address);
  const Run entries =
      Run{hull.begin / pitch - firstRow / pitch, (hull.end - 1) / pitch - firstRow / pitch + 1} &
      table.entries;
  for (Int entry = entries.begin; entry < entries.end; ++entry) {
    const Address row = table.rows[entry - table.entries.begin];
    auto holder = row == 0 ? std::nullopt : find(row + (extent.begin + extent.end) / 2);
    if (!holder) continue;
    const Int origin = row - holder->start;
    visit(*holder, Run{origin + extent.begin, origin + extent.end} & Run{0, holder->size},
          firstRow + entry * pitch - origin);
  }
}

bool Grids::sortRows() {
  rows_.clear();
  std::size_t wanted = 0;
  for (int grid = 0; grid < std::ssize(grids_); ++grid) {
    if (grids_[grid].table == 0) continue;
    wanted += tables_.at(grids_[grid].table).rows.size();
    forEachBlock(grid, {0, tableSize}, [&](const Block &block, Run bytes, Int shift) {
      if (maySpread(block))
        rows_.push_back({{block.start + bytes.begin, block.start + bytes.end}, {grid, shift - block.start}});
    });
  }
  std::ranges::sort(rows_, {}, &Row::addresses);
  const auto overlap = [](const Row &a, const Row &b) { return a.addresses.end > b.addresses.begin; };
  return rows_.size() == wanted && std::ranges::adjacent_find(rows_, overlap) == rows_.end();
}

std::optional<Grids::Place> Grids::placeOf(int grid, Run bytes) {
  if (grids_[grid].table != 0) return Place{grid, 0};
  const Address start = grids_[grid].block.start;
  const Run addresses{start + bytes.begin, start + bytes.end};
  const auto row =
      std::ranges::upper_bound(rows_, addresses.begin, {}, [](const Row &one) { return one.addresses.end; });
  if (row == rows_.end() || (row->addresses & addresses).empty()) return Place{grid, 0};
  if ((row->addresses & addresses) != addresses) return std::nullopt;
  return Place{row->place.grid, row->place.shift + start};
}

std::optional<Grids::Homes> Grids::homesIn(int grid, Run hull) {
  if (isAlone()) return Homes{Region(hull), Region(hull), {}};
  std::array<std::vector<Region>, 3> parts;
  bool isCyclic = false;
  forEachBlock(grid, hull, [&](const Block &block, Run bytes, Int shift) {
    const State &state = *arrays_->find(block.start)->state;
    for (const Piece &piece : state.layout->pieces())
      isCyclic |= std::ranges::any_of(piece.axes,
                                      [](const Piece::Axis &axis) { return axis.distribution.cycle > 0; });
    const std::array regions{&state.layout->mine(), &state.layout->covered(), &state.stale};
    for (std::size_t k = 0; k < parts.size(); ++k) {
      Region part = (*regions[k] & Region(bytes)).shifted(shift);
      // The gaps between rows belong with them, so that neighbouring rows make one run.
      if (grids_[grid].table != 0 && part.bytes() == bytes.size())
        part = Region(Run{part.hull().begin / pitch * pitch, (part.hull().begin / pitch + 1) * pitch});
      if (!part.empty()) parts[k].push_back(std::move(part));
    }
  });
  if (isCyclic) return std::nullopt;
  return Homes{Region::unionOf(parts[0]), Region::unionOf(parts[1]), Region::unionOf(parts[2])};
}

void Grids::forEachPart(int grid, const Region &bytes,
                        const std::function<void(const Block &, Region)> &visit) {
  forEachBlock(grid, bytes.hull(), [&](const Block &block, Run within, Int shift) {
    if (Region part = (bytes & Region(within).shifted(shift)).shifted(-shift); !part.empty())
      visit(block, std::move(part));
  });
}

Region Grids::addressesOf(int grid, const Region &bytes) {
  std::vector<Region> parts;
  forEachPart(grid, bytes,
              [&](const Block &block, const Region &part) { parts.push_back(part.shifted(block.start)); });
  return Region::unionOf(parts);
}

} // namespace hpdl::tiles
