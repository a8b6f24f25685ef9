// Messages that the receiver does not know to expect. Nothing here waits.
#pragma once

#include <optional>
#include <string>

namespace hpdl::world {

struct Letter {
  int from = 0;
  std::string bytes;
};

/// `bytes` is under 2 GiB. Letters from one rank to another arrive in order.
void post(int to, std::string bytes);
/// Also moves this rank's own letters along.
std::optional<Letter> collect();

} // namespace hpdl::world
