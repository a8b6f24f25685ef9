// Messages that the receiver does not know to expect. Nothing here waits.
#pragma once

#include <optional>
#include <string>

namespace hpdl::world {

/// Letters on one channel never meet those on another.
enum class Channel { Journal, TicketRequests, Tickets, ProxyCalls, ProxyResults, Local, Count };

struct Letter {
  int from = 0;
  std::string bytes;
};

/// `bytes` is under 2 GiB. Letters from one rank to another arrive in order.
void post(int to, std::string bytes, Channel channel = Channel::Journal);
/// Also moves this rank's own letters along.
std::optional<Letter> collect(Channel channel = Channel::Journal);
/// Whether a letter from or to this rank has set out, and has yet to arrive or be collected.
/// It also moves letters along.
bool inTransit(Channel channel);

} // namespace hpdl::world
