// Whether a batch pays, and how deep and high its tiles are.
#pragma once

#include "comm/Communicator.h"
#include "tiles/Passes.h"

namespace hpdl::tiles {

/// It gives the same answers on every rank.
class Policy {
public:
  static bool enabled();

  /// Collective. `comm` is null on a rank that is alone.
  explicit Policy(Communicator *comm);

  /// Why more steps like this one would gain nothing.
  Reason objection(const Wavefront &step) const;
  /// How many steps a batch should have, given the longest lag of one step and the wavefront of two.
  int depth(Int firstLag, const Wavefront &twoSteps) const;
  /// The most steps of a batch that may have to be undone, if the last one had this many.
  static int nextSpeculation(int steps);
  Reason objection(const Wavefront &wavefront, const Batch &batch) const;
  Shape shape(const Wavefront &wavefront) const;

  /// With HPDL_TILES_EXPLAIN, prints each different decision once.
  static void explain(Place place, const std::string &decision);

private:
  /// The iterations that each sweep runs in one pass.
  Int height(const Wavefront &wavefront) const;
  Int longestLagInCache(const Wavefront &wavefront) const;
  bool allowsStrips(const Wavefront &wavefront) const;
  /// 0 if whole rows will do.
  Int stripWidth(const Wavefront &wavefront) const;
  bool exceedsLimit(const Wavefront &wavefront) const;

  Int ranks_;
  /// The least HPDL_MEMORY of any rank.
  Int limit_;
  /// The least of any rank: its share of the caches, what a sweep covers in one pass, and its share of
  /// memory.
  Int cache_, tile_, memory_;
  /// The most of any rank.
  Int threads_;
};

} // namespace hpdl::tiles
