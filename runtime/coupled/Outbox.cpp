#include "coupled/Outbox.h"

#include "base/Messages.h"
#include "coupled/Link.h"
#include "io/Descriptors.h"
#include "io/Setup.h"
#include "memory/Abilities.h"
#include "platform/Sanitizers.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

namespace hpdl::coupled {

Outbox::Outbox() {
  for (auto &[fd, end, original] : pipes_) {
    // A sanitizer ends the process after its report, in a way that the runtime does not see.
    if (fd == STDERR_FILENO && platform::underSanitizer()) continue;
    int ends[2] = {};
    if (pipe2(ends, O_CLOEXEC) != 0) fail({}, "a served program cannot make a pipe for its output");
    original = io::keepForRuntime(dup(fd));
    // The job may end before the caller could print them.
    if (fd == STDERR_FILENO) messageDescriptor = original;
    end = io::keepForRuntime(ends[0]);
    fcntl(end, F_SETFL, O_NONBLOCK);
    dup2(ends[1], fd);
    ::close(ends[1]);
  }
  io::noteLauncher();
}

void Outbox::open(Int number) {
  const std::scoped_lock lock(sendMutex_);
  if (number_ == 0) memory::startOwnThread([this] { run(); });
  number_ = number;
}

void Outbox::drain() {
  const std::scoped_lock lock(textMutex_);
  std::array<char, 4096> bytes{};
  for (const Pipe &pipe : pipes_)
    for (ssize_t count = 0; pipe.end >= 0 && (count = read(pipe.end, bytes.data(), bytes.size())) > 0;)
      append(text_, pipe.fd, {bytes.data(), static_cast<std::size_t>(count)});
}

void Outbox::add(int fd, std::string_view text) {
  const std::scoped_lock lock(textMutex_);
  drain();
  append(text_, fd, text);
}

void Outbox::send(Report report) {
  {
    const std::scoped_lock lock(textMutex_);
    drain();
    report.output = std::exchange(text_, {});
  }
  if (report.isLast || !report.output.empty()) bridge->post(callerSide()[0], encode(report), reports);
}

void Outbox::close(Report report) {
  const std::scoped_lock lock(sendMutex_);
  send(std::move(report));
  number_ = -1;
}

void Outbox::restore() {
  const std::scoped_lock lock(textMutex_);
  drain();
  for (const Pipe &pipe : pipes_)
    if (pipe.original >= 0) dup2(pipe.original, pipe.fd);
  for (const auto &[fd, text] : std::exchange(text_, {}))
    if (write(fd, text.data(), text.size()) < 0) return;
}

void Outbox::run() {
  constexpr int milliseconds = 20;
  for (;;) {
    std::array<pollfd, 2> watched{{{pipes_[0].end, POLLIN, 0}, {pipes_[1].end, POLLIN, 0}}};
    // Once the process has its own descriptors back, the pipes have no writer.
    if (poll(watched.data(), watched.size(), milliseconds) > 0 && (watched[0].revents & POLLIN) == 0)
      usleep(1000);
    drain();
    const std::scoped_lock lock(sendMutex_);
    if (number_ <= 0) continue;
    send({.number = number_});
    bridge->inTransit(reports);
  }
}

} // namespace hpdl::coupled
