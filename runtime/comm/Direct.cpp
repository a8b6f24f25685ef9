#include "comm/Direct.h"

#include "comm/StripCursor.h"
#include "platform/Process.h"

#include <climits>
#include <random>
#include <sys/uio.h>
#include <sys/utsname.h>

namespace hpdl {
namespace {

/// The kernel looks up the pages of each run afresh.
constexpr Int shortestRun = 4096;

std::uint64_t thisMachine() {
  static const std::uint64_t hash = [] {
    utsname names{};
    uname(&names);
    return hashOf(names.nodename);
  }();
  return hash;
}

bool readProcess(Int process, void *to, Address from, std::size_t size) {
  const iovec here{to, size}, there{bytesAt(from), size};
  return platform::readProcess(process, {&here, 1}, {&there, 1});
}

iovec vectorOf(std::span<std::byte> bytes) { return {bytes.data(), bytes.size()}; }

} // namespace

void Offer::make(std::span<const Strip> source) {
  static const std::uint64_t ownSecret = mixHash(std::random_device()(), std::random_device()());
  Int runs = 0, bytes = 0;
  for (const Strip &strip : source) {
    runs += strip.count;
    bytes += strip.count * strip.length;
  }
  const bool pays = runs > 1 && bytes / runs >= shortestRun;
  *this = {thisMachine(),
           ownSecret,
           platform::ownProcessId(),
           pays ? std::ssize(source) : 0,
           addressOf(this),
           addressOf(source.data())};
}

bool Offer::accept(std::span<const Strip> target) const {
  if (machine != thisMachine()) return false;
  // In containers, the same name and number may belong to another process, which will not hold this offer.
  Offer original;
  std::vector<Strip> source(stripCount);
  if (!readProcess(process, &original, self, sizeof original) || original != *this ||
      !readProcess(process, source.data(), strips, source.size() * sizeof(Strip)))
    return false;
  StripCursor from(source), to(target);
  while (to.available() > 0) {
    std::vector<iovec> here, there;
    while (here.size() < IOV_MAX && to.available() > 0) {
      const Int bytes = std::min(from.available(), to.available());
      if (bytes == 0) return false;
      here.push_back(vectorOf(to.take(bytes)));
      there.push_back(vectorOf(from.take(bytes)));
    }
    if (!platform::readProcess(process, here, there)) return false;
  }
  return true;
}

} // namespace hpdl
