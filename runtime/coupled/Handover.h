// Moves large stretches from the homes of one program to those of another, and keeps the record of arrays
// right. Data must be open.
#pragma once

#include "coupled/Frame.h"
#include "coupled/Link.h"

namespace hpdl::coupled {

// These are collective. The runs are addresses.

void fetch(std::span<const Run> runs);
/// Every rank is about to store the same values there.
void overwrite(std::span<const Run> runs);
/// Returns where the stretches are.
std::string offer(const Bulk &bulk);

/// Tells the sender's ranks where the stretches go, and receives them. `number` is the request's.
void receive(const Bulk &bulk, const Cargo &cargo, const Side &senders, Int number, const Outline &outline);

/// This rank's part of the other end, on any one thread at a time. `homes` is what `offer` has returned.
void send(const Bulk &bulk, const std::string &homes, const Side &receivers, const Order &order);

/// While it lives, data is open. Afterwards data is as it was.
class OpenData {
public:
  OpenData();
  ~OpenData();
  OpenData(const OpenData &) = delete;
  OpenData &operator=(const OpenData &) = delete;

private:
  bool wasOpen_, wasHeld_;
};

} // namespace hpdl::coupled
