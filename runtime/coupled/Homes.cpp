#include "coupled/Homes.h"

#include "comm/Packing.h"

namespace hpdl::coupled {
namespace {

/// Visits each rank of the bank that is the home of a part of `bytes`, with that part.
template <class Visit> void divide(const Region &bytes, const Homes &homes, Bank bank, Visit visit) {
  if (bytes.empty()) return;
  if (homes.pieces.empty()) {
    for (const int peer : bank.peers) visit(peer, bytes);
    return;
  }
  for (const auto &[home, part] : Layout(homes.pieces, 0).byHome(bytes.shifted(homes.offset)))
    visit(bank.peers[home], part.shifted(-homes.offset));
}

} // namespace

Region Homes::ownedBy(int rank, Int size) const {
  const Region all(Run{0, size});
  return pieces.empty() ? all : Layout(pieces, rank).mine().shifted(-offset) & all;
}

Homes homesOf(const Stretch &stretch, Int offset, const Layout &layout, int ranks,
              std::vector<Piece> &added) {
  const Run bytes{offset, offset + stretch.size};
  Homes homes{offset, {}};
  for (auto at = std::ranges::upper_bound(layout.pieces(), bytes.begin, {},
                                          [](const Piece &piece) { return piece.bytes.end; });
       at != layout.pieces().end() && at->bytes.begin < bytes.end; ++at)
    homes.pieces.push_back(*at);

  Piece fresh{.bytes = {}, .origin = offset, .axes = {}, .inferred = true};
  const Int count = ceilDiv(stretch.size, stretch.stride);
  if (stretch.rows > 1)
    fresh.baseRank =
        Distribution{.count = stretch.rows, .extent = stretch.rows, .parts = ranks}.owner(stretch.row);
  else
    fresh.axes = {{stretch.stride, {.count = count, .extent = count, .parts = ranks}}};
  for (const Run gap : (Region(bytes) - layout.covered()).runs()) {
    fresh.bytes = gap;
    homes.pieces.push_back(added.emplace_back(fresh));
  }
  return homes;
}

std::string encodeHomes(std::span<const Homes> all) {
  Writer out;
  const auto put = [&](auto... numbers) { (out.putSmall(static_cast<Int>(numbers)), ...); };
  for (const Homes &homes : all) {
    put(homes.offset, homes.pieces.size());
    for (const Piece &piece : homes.pieces) {
      put(piece.bytes.begin, piece.bytes.end, piece.origin, piece.baseRank, piece.axes.size());
      for (const auto &[stride, way] : piece.axes)
        put(stride, way.count, way.extent, way.parts, way.rankStride, way.cycle, way.scale, way.shift,
            way.divisor);
    }
  }
  return std::move(out.bytes);
}

std::vector<Homes> decodeHomes(std::string_view bytes) {
  Reader in(bytes);
  const auto get = [&]<class... Numbers>(Numbers &...numbers) {
    ((numbers = static_cast<Numbers>(in.getSmall())), ...);
  };
  std::vector<Homes> all;
  while (!in.atEnd()) {
    Homes &homes = all.emplace_back();
    get(homes.offset);
    homes.pieces.resize(in.getSmall());
    for (Piece &piece : homes.pieces) {
      get(piece.bytes.begin, piece.bytes.end, piece.origin, piece.baseRank);
      piece.axes.resize(in.getSmall());
      for (auto &[stride, way] : piece.axes)
        get(stride, way.count, way.extent, way.parts, way.rankStride, way.cycle, way.scale, way.shift,
            way.divisor);
    }
  }
  return all;
}

Transfers planSends(std::span<const Stretch> stretches, int me, std::span<const Homes> own, Bank receivers) {
  Transfers transfers;
  for (std::size_t k = 0; k < stretches.size(); k++)
    divide(own[k].ownedBy(me, stretches[k].size), receivers.homes[k], receivers,
           [&](int peer, Region part) { transfers.send(peer, stretches[k].start, std::move(part)); });
  return transfers;
}

Transfers planReceives(std::span<const Stretch> stretches, int me, std::span<const Homes> own, Bank senders) {
  Transfers transfers;
  for (std::size_t k = 0; k < stretches.size(); k++)
    divide(own[k].ownedBy(me, stretches[k].size), senders.homes[k], senders,
           [&](int peer, Region part) { transfers.receive(peer, stretches[k].start, std::move(part)); });
  return transfers;
}

} // namespace hpdl::coupled
