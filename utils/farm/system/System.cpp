#include "system/System.h"

#include "ticket/Files.h"
#include "ticket/Text.h"

#include <algorithm>
#include <csignal>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

namespace hpdl::farm {

void failTo(const std::string &action) { throw Failure("cannot " + action + ": " + std::strerror(errno)); }

void say(const std::string &message) {
  std::fprintf(stderr, "hpdl-farm: %s\n", printableLines(message).c_str());
}

int awaitAny(const std::vector<int> &descriptors, Milliseconds timeout) {
  std::vector<pollfd> events;
  events.reserve(descriptors.size());
  for (const int fd : descriptors) events.push_back({fd, POLLIN, 0});
  poll(events.data(), events.size(), static_cast<int>(std::max(timeout, 0ms).count()));
  for (const pollfd &event : events)
    if (event.revents != 0) return event.fd;
  return -1;
}

Descriptor catchEndingSignals() {
  sigset_t ending;
  sigemptyset(&ending);
  for (const int number : {SIGTERM, SIGINT, SIGHUP})
    // Such as SIGHUP under nohup.
    if (struct sigaction now{}; sigaction(number, nullptr, &now) == 0 && now.sa_handler != SIG_IGN)
      sigaddset(&ending, number);
  sigprocmask(SIG_BLOCK, &ending, nullptr);
  return Descriptor(signalfd(-1, &ending, SFD_CLOEXEC));
}

std::string hostName() {
  utsname names{};
  uname(&names);
  return ticket::printable(names.nodename);
}

const std::string &processSpace() {
  static const std::string space = [] {
    const auto boot = ticket::readFile("/proc/sys/kernel/random/boot_id");
    struct stat ids{};
    if (!boot || stat("/proc/self/ns/pid", &ids) != 0) return randomName();
    return ticket::hashOfBytes(*boot + hostName() + ' ' + std::to_string(ids.st_ino));
  }();
  return space;
}

std::string randomName() {
  char seed[16];
  if (getentropy(seed, sizeof seed) != 0) failTo("get random bytes");
  return ticket::hashOfBytes({seed, sizeof seed});
}

std::string textOf(Milliseconds duration) {
  const double seconds = static_cast<double>(duration.count()) / 1000;
  char text[32];
  if (seconds < 120)
    std::snprintf(text, sizeof text, "%.*f s", seconds < 1 ? 2 : seconds < 10 ? 1 : 0, seconds);
  else if (seconds < 7200)
    std::snprintf(text, sizeof text, "%.0f min", seconds / 60);
  else
    std::snprintf(text, sizeof text, "%.1f h", seconds / 3600);
  return text;
}

std::string printableLines(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const std::size_t end = std::min(bytes.find_first_of("\n\t"), bytes.size());
    text += ticket::printable(bytes.substr(0, end));
    text += bytes.substr(end, 1);
    bytes.remove_prefix(std::min(end + 1, bytes.size()));
  }
  return text;
}

} // namespace hpdl::farm
