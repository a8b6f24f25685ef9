// The copies that change where an allocation's values are current.
#pragma once

#include "plan/State.h"

namespace hpdl {

/// Bytes of one allocation.
struct Part {
  Address start;
  Region region;
};

/// From this many ranks on, an allgather takes fewer messages if the ranks forward each other's shares.
inline constexpr int fewestForwarding = 16;

/// One message to and from each peer. Both ends list the same parts in the same order.
struct Transfers {
  std::map<int, std::vector<Part>> sends, receives;
  /// It is the same on every rank, and all of them then run the exchange, even with nothing to send.
  bool mayBeAllgather = false;

  void send(int peer, Address start, Region region) {
    if (!region.empty()) sends[peer].push_back({start, std::move(region)});
  }
  void receive(int peer, Address start, Region region) {
    if (!region.empty()) receives[peer].push_back({start, std::move(region)});
  }
  void broadcast(int root, Ranks ranks, Address start, const Region &region);
  std::size_t weight() const;
};

/// Every rank calls these with the same regions and pieces.
void gather(const Block &block, State &state, const Region &region, Ranks ranks, Transfers &transfers);
/// Replaces the layout within `where` by `pieces`. What they do not cover becomes current everywhere.
void relayout(const Block &block, State &state, const Region &where, std::vector<Piece> pieces, Ranks ranks,
              Transfers &transfers);

/// Takes a layout that differs from the state's only in `where`. The `unwanted` bytes are about to be
/// overwritten, and do not travel.
void moveHomes(const Block &block, State &state, const Region &where, std::shared_ptr<const Layout> next,
               const Region &unwanted, Transfers &transfers);

/// The two ends of a copy to one rank, which must name the same bytes of the lender's share.
void borrow(const Block &block, State &state, const Region &needed, Transfers &transfers);
void lend(const Block &block, State &state, int peer, const Region &needed, Transfers &transfers);

} // namespace hpdl
