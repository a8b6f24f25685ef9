// What one rank does for one wavefront: first its interior, in tiles, and then the edges, step by step.
#pragma once

#include "plan/Snapshot.h"
#include "tiles/Interior.h"

namespace hpdl::tiles {

class Batch {
public:
  struct Part {
    const Sweep *sweep;
    Run tiled;
    Int lag, columnLag;
    /// The iterations that count for this rank, in reductions and in the profile. They include `tiled`.
    Run owned = {};
    /// What it runs afterwards, in order. Each run lies inside `owned`, or outside.
    std::vector<Run> edges = {};
    /// What those read from other ranks.
    Exchange before = {};
    /// The addresses that must be put back after them.
    Region kept = {};
  };

  /// Collective. `arrays` is null on a rank that is alone. `firstStep` and `lastStep` count sweeps.
  Batch(const Wavefront &wavefront, Grids &grids, Arrays *arrays, std::size_t firstStep,
        std::size_t lastStep);

  /// It is the same on every rank.
  Reason objection() const { return objection_; }
  /// The part of the last step that runs in tiles, from 0 to 1.
  double tiledShare() const { return tiledShare_; }
  std::vector<Part> &parts() { return parts_; }
  /// Whether it has reductions, and so may turn out to have gone too far.
  bool speculates() const;

  /// What the tiles at these positions touch through steady bands.
  Region addressesAt(Run positions) const;

  /// Puts the arrays in the state that they have afterwards, and copies what may have to be put back.
  void start(Snapshot &inputs);
  /// Between the tiles and the edges.
  void endTiles() const { walls_.restore(); }

private:
  using Shares = std::vector<std::vector<Share>>;

  Reason fetchCommonData();
  Shares exchangeShares(std::vector<Share> mine);
  void planEdges(std::size_t sweep, const Shares &shares);
  void planFetches(Part &part, const std::vector<Region> &edges);
  Region inputs() const;

  const Wavefront &wavefront_;
  Grids &grids_;
  Arrays *arrays_;
  Ranks ranks_;
  std::size_t firstStep_;
  Reason objection_ = Reason::None;
  double tiledShare_ = 0;
  /// By grid.
  std::vector<Grids::Homes> homes_;

  std::vector<Part> parts_;
  Snapshot walls_;
};

} // namespace hpdl::tiles
