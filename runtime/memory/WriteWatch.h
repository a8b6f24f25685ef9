// Notices the first write to some pages, by forbidding it until it comes.
#pragma once

#include <atomic>
#include <cstddef>
#include <span>

namespace hpdl::memory {

class WriteWatch {
public:
  /// Takes whole pages, or none. Nothing else may change their protection while this lives. `notify` may be
  /// called in a signal handler.
  explicit WriteWatch(std::span<std::byte> pages, void (*notify)() = nullptr);
  ~WriteWatch();
  WriteWatch(const WriteWatch &) = delete;
  WriteWatch &operator=(const WriteWatch &) = delete;

  bool written() const { return written_; }

  /// Any thread calls this on a fault, and before it hands memory to the kernel, which would fail instead of
  /// faulting. Returns whether the bytes are in a watch.
  static bool allowWrites(const void *start, std::size_t size);

private:
  void end();

  std::span<std::byte> pages_;
  void (*notify_)();
  std::atomic<bool> written_ = false;
};

} // namespace hpdl::memory
