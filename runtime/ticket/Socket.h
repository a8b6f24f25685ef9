// Whole messages between two processes on one host.
#pragma once

#include <optional>
#include <string>
#include <utility>

namespace hpdl::ticket {

class Socket {
public:
  /// Takes the descriptor over.
  explicit Socket(int fd = -1) : fd_(fd) {}
  Socket(Socket &&other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Socket &operator=(Socket &&other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Socket();

  // A socket that cannot be made has no descriptor, and errno says why. All close on exec.
  static std::pair<Socket, Socket> pair();
  /// These meet at `socketFile` in the folder.
  static Socket listenIn(const std::string &folder);
  static Socket connectIn(const std::string &folder);

  /// Returns false if the other end has gone.
  bool send(std::string_view message) const;
  /// Nothing if the other end has gone.
  std::optional<std::string> receive() const;
  /// Whether `receive` would start at once, after waiting this long for that.
  bool isReady(int milliseconds) const;
  /// Gives it a number that a program's own descriptors do not reach, so that those are as in the serial run.
  void moveAside();

  int fd() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

private:
  int fd_;
};

} // namespace hpdl::ticket
