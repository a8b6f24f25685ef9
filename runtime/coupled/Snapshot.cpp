#include "coupled/Snapshot.h"

#include <cstring>
#include <sys/mman.h>
#include <utility>

namespace hpdl::coupled {
namespace {

/// The room of earlier snapshots. Fresh pages cost more than the copy does, and other addresses a new plan.
std::vector<std::span<std::byte>> &spares() {
  static auto &all = *new std::vector<std::span<std::byte>>;
  return all;
}

std::span<std::byte> takeRoom(std::size_t size) {
  const auto spare = std::ranges::find(spares(), size, &std::span<std::byte>::size);
  if (spare != spares().end()) {
    const std::span<std::byte> room = *spare;
    spares().erase(spare);
    return room;
  }
  // A time loop alternates between a few sizes at most.
  constexpr std::size_t mostSpares = 2;
  for (; spares().size() > mostSpares; spares().erase(spares().begin()))
    munmap(spares().front().data(), spares().front().size());
  void *room =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (room == MAP_FAILED) fail({}, "there is no memory for a copy of a remote call's arguments");
  return {static_cast<std::byte *>(room), size};
}

} // namespace

Snapshot::Snapshot(Bulk &bulk, std::span<const Region> shares) {
  std::size_t size = 0;
  for (const Stretch &stretch : bulk) size += stretch.size;
  room_ = takeRoom(size);
  std::byte *copy = room_.data();
  for (std::size_t k = 0; k < bulk.size(); copy += bulk[k++].size) {
    const std::byte *original = bytesAt(std::exchange(bulk[k].start, addressOf(copy)));
    shares[k].forEachRun([&](Run run) { std::memcpy(copy + run.begin, original + run.begin, run.size()); });
  }
}

Snapshot::~Snapshot() { spares().push_back(room_); }

} // namespace hpdl::coupled
