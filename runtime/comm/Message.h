// What a communicator carries.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace hpdl {

/// No message is longer, so that MPI's `int` can count anything in one.
inline constexpr std::int64_t largestMessage = std::int64_t{1} << 30;

/// Messages on one lane never meet those on another.
enum class Lane { Plans, Collectives, Mail, Readiness, Count };

/// `count` runs of `length` bytes, `stride` apart.
struct Strip {
  std::int64_t start, length, stride, count;
  bool operator==(const Strip &) const = default;
};

/// A back end's own description of scattered bytes.
class Datatype {
public:
  virtual ~Datatype() = default;
};

struct Message {
  int peer;
  bool incoming;
  /// Its first byte, and the number of them.
  void *start;
  std::int64_t size;
  /// Null if the bytes lie side by side.
  const Datatype *datatype = nullptr;

  static Message to(int peer, std::span<const std::byte> bytes) {
    return {peer, false, const_cast<std::byte *>(bytes.data()), std::ssize(bytes)};
  }
  static Message from(int peer, std::span<std::byte> bytes) {
    return {peer, true, bytes.data(), std::ssize(bytes)};
  }
};

/// A message that has been started. Its bytes must stay where they are while it is pending.
struct Request {
  std::uintptr_t handle = 0;
  bool pending = false;
};

/// Letters on one channel never meet those on another.
enum class Channel { Journal, ChunkRequests, Chunks, ProxyCalls, ProxyResults, Local, Signals, Steps, Count };

struct Letter {
  int from = 0;
  std::string bytes;
};

} // namespace hpdl
