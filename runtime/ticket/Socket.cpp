#include "ticket/Socket.h"

#include "ticket/Records.h"

#include <cerrno>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

namespace hpdl::ticket {
namespace {

/// An address holds only 107 bytes, so it names the folder by a descriptor.
template <class Join> Socket meetIn(const std::string &folder, Join join) {
  const Socket held(open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (!held) return Socket();
  sockaddr_un address{AF_UNIX, {}};
  ("/proc/self/fd/" + std::to_string(held.fd()) + '/' + socketFile)
      .copy(address.sun_path, sizeof address.sun_path - 1);
  Socket made(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (made && join(made.fd(), reinterpret_cast<const sockaddr *>(&address), sizeof address)) return made;
  return Socket();
}

template <class Transfer> bool transferAll(std::size_t size, Transfer transfer) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = transfer(done, size - done);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    if (count > 0) done += count;
  }
  return true;
}

} // namespace

Socket::~Socket() {
  const int error = errno;
  if (fd_ >= 0) close(fd_);
  errno = error;
}

std::pair<Socket, Socket> Socket::pair() {
  int ends[2] = {-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
  return {Socket(ends[0]), Socket(ends[1])};
}

Socket Socket::listenIn(const std::string &folder) {
  return meetIn(folder, [](int fd, const sockaddr *address, socklen_t size) {
    return bind(fd, address, size) == 0 && listen(fd, 1) == 0;
  });
}

Socket Socket::connectIn(const std::string &folder) {
  return meetIn(folder, [](int fd, const sockaddr *address, socklen_t size) {
    return connect(fd, address, size) == 0;
  });
}

bool Socket::send(std::string_view message) const {
  Writer out;
  out.putBytes(message);
  return transferAll(out.bytes.size(), [&](std::size_t done, std::size_t left) {
    return ::send(fd_, out.bytes.data() + done, left, MSG_NOSIGNAL);
  });
}

std::optional<std::string> Socket::receive() const {
  const auto fill = [&](void *start, std::size_t size) {
    return transferAll(size, [&](std::size_t done, std::size_t left) {
      return recv(fd_, static_cast<char *>(start) + done, left, 0);
    });
  };
  std::size_t size = 0;
  if (!fill(&size, sizeof size)) return std::nullopt;
  std::string message(size, '\0');
  if (!fill(message.data(), size)) return std::nullopt;
  return message;
}

bool Socket::isReady(int milliseconds) const {
  pollfd event{fd_, POLLIN, 0};
  return poll(&event, 1, milliseconds) > 0;
}

void Socket::moveAside() {
  constexpr int aside = 900;
  if (const int moved = fcntl(fd_, F_DUPFD_CLOEXEC, aside); moved >= 0) *this = Socket(moved);
}

} // namespace hpdl::ticket
