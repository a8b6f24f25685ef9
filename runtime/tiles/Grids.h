// The arrays of one batch. Each is a *grid*: a line of bytes along which its rows lie evenly.
#pragma once

#include "coherence/Arrays.h"

namespace hpdl::tiles {

/// An allocation is a grid as it is. Rows that were allocated one by one are laid out `pitch` apart. A rank
/// that is alone knows no allocations, and takes all its memory for one.
class Grids final : public Memory {
public:
  static constexpr Int pitch = Int{1} << 26, tableSize = Int{1} << 52;
  /// Where the row of a table's first entry starts. Entries and offsets may be a little below zero.
  static constexpr Int firstRow = 16 * pitch + pitch / 2;

  /// `arrays` is null on a rank that is alone.
  Grids(Arrays *arrays, const observe::Site &site) : arrays_(arrays), site_(site) {}

  std::optional<Block> find(Address address) override;
  std::optional<Block> findIsolated(Address address) override;
  void fetch(const Block &block, const Region &region) override;
  bool load(Address address, void *to, Int size) override;
  const fftw::Plan *fftPlan(Address handle) override;

  struct Load {
    Address address;
    std::vector<std::byte> bytes;
    bool holds() const;
  };
  /// Those since the last call.
  std::vector<Load> takeLoads() { return std::exchange(loads_, {}); }
  /// These entries of a table of pointers; nothing if they cannot be read.
  std::optional<std::span<const Address>> rowsOf(Address table, Run entries);
  /// The addresses of all the entries that have been read.
  Region tables() const;

  int gridOf(const Block &block);
  /// `extent` has the offsets that are touched in each row.
  int gridOf(Address table, Run extent);
  std::size_t size() const { return grids_.size(); }
  bool isAlone() const { return arrays_ == nullptr; }
  bool isTable(int grid) const { return grids_[grid].table != 0; }
  /// How many bytes of memory a stride stands for.
  Int bytesIn(int grid, Int stride) const {
    return grids_[grid].table == 0 ? stride : grids_[grid].extent.size();
  }

  struct Place {
    int grid;
    Int shift;
  };
  /// Call it once no more grids are added. Returns false if two rows overlap.
  bool sortRows();
  /// Where bytes of a grid belong: they may lie in a row of a table. Nothing if they lie in several.
  std::optional<Place> placeOf(int grid, Run bytes);

  struct Homes {
    Region mine, covered, stale;
  };
  /// Nothing if its rows are dealt out in turn. That is the same on every rank.
  std::optional<Homes> homesIn(int grid, Run hull);
  /// Visits the allocations that hold these bytes, in an order that is the same on every rank.
  void forEachPart(int grid, const Region &bytes, const std::function<void(const Block &, Region)> &visit);
  Region addressesOf(int grid, const Region &bytes);

private:
  struct Grid {
    Block block;
    Address table = 0;
    Run extent = {};
  };
  struct Table {
    Run entries;
    std::vector<Address> rows;
  };
  struct Row {
    Run addresses;
    Place place;
  };

  /// Visits each allocation, its bytes that are in the grid, and what to add to their offsets to get there.
  void forEachBlock(int grid, Run hull, const std::function<void(const Block &, Run, Int)> &visit);

  Arrays *arrays_;
  const observe::Site &site_;
  std::vector<Load> loads_;
  std::vector<Grid> grids_;
  std::map<Address, Table> tables_;
  /// Of the tables that are grids, by address.
  std::vector<Row> rows_;
};

} // namespace hpdl::tiles
