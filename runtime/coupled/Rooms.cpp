#include "coupled/Rooms.h"

#include "coupled/Handover.h"
#include "execute/Program.h"
#include "memory/BlockTable.h"
#include "memory/Extents.h"
#include "memory/Pages.h"
#include "platform/Sanitizers.h"

#include <malloc.h>

namespace hpdl::coupled {
namespace {

constexpr Usage spare{Int{32} << 20, 4096};
constexpr std::size_t alignment = 64;

/// Not if the program has its own operator delete, or another allocator.
bool mayDeleteFreshPages() {
  static const bool may = [] {
    const ContextScope scope(Context::Replicated);
    void *volatile probe = ::operator new(1);
    const std::optional<memory::Extent> extent = memory::findExtent(probe);
    const bool isOurs = extent && extent->start == probe && extent->size == 1;
    ::operator delete(probe);
    return isOurs && !platform::underSanitizer();
  }();
  return may;
}

/// Returns false if there are no such pages.
bool makeOnFreshPages(Room &room) {
  std::vector<std::size_t> offsets;
  std::size_t end = 0;
  for (const Run origin : room.origins) {
    const auto size = static_cast<std::size_t>(origin.size());
    const std::size_t unit = size < memory::largeSize ? alignment : memory::pageSize();
    offsets.push_back(memory::roundUp(end, unit));
    // The byte after a block belongs to no other.
    end = offsets.back() + memory::roundUp(size + 1, unit);
  }
  const bool isTable = offsets.size() > 1;
  const memory::PageRun pages = memory::takeFreshPages(end, isTable);
  if (pages.start == nullptr) return false;
  room.isFresh = true;
  if (isTable) room.shared = pages;
  for (std::size_t k = 0; k < offsets.size(); k++) {
    memory::table::add(pages.start + offsets[k], room.origins[k].size(), isTable ? memory::PageRun() : pages);
    room.starts.push_back(addressOf(pages.start + offsets[k]));
  }
  return true;
}

void makeInHeap(Room &room) {
  for (const Run origin : room.origins) {
    void *start = nullptr;
    {
      const ContextScope scope(Context::Replicated);
      start =
          room.isFromNew ? ::operator new(origin.size(), std::nothrow) : memalign(alignment, origin.size());
    }
    if (start == nullptr) fail(program().place(), "there is no memory for '" + room.name + "'");
    room.starts.push_back(addressOf(start));
  }
}

/// Empty if other data may lie in them.
Run pagesOf(const Room &room) {
  const Address start = room.starts[0];
  const std::optional<memory::Block> block = memory::table::startingAt(bytesAt(start));
  const bool isAlone = room.starts.size() == 1 && block && block->source == memory::Block::Pages;
  if (!room.isFresh && !isAlone) return {};
  const Address end = room.starts.back() + room.origins.back().size();
  return {start, end + floorMod(-end, memory::pageSize())};
}

/// The runtime then knows nothing of its blocks either, so no cached plan looks at them.
void sealRoom(Room &room) {
  Arrays &arrays = program().arrays;
  room.sealed = pagesOf(room);
  if (room.sealed.empty()) {
    for (std::size_t k = 0; k < room.starts.size(); k++) {
      overwrite(std::array{Run{room.starts[k], room.starts[k] + room.origins[k].size()}});
      // No pointer to it will be used, as far as the compiler can tell. One that is finds NaNs.
      std::memset(bytesAt(room.starts[k]), -1, room.origins[k].size());
    }
    return;
  }
  memory::WriteWatch::allowWrites(bytesAt(room.sealed.begin), room.sealed.size());
  for (const Address start : room.starts) {
    Array *array = arrays.recorded(start);
    room.layouts.push_back(array != nullptr ? array->state->layout : nullptr);
    if (array != nullptr) arrays.drop(*array);
    memory::table::hide(bytesAt(start), true);
  }
  memory::protect(bytesAt(room.sealed.begin), room.sealed.size());
}

void unprotectRoom(const Room &room) {
  if (room.sealed.empty()) return;
  memory::unprotect(bytesAt(room.sealed.begin), room.sealed.size());
  for (const Address start : room.starts) memory::table::hide(bytesAt(start), false);
}

void openRoom(Room &room) {
  Arrays &arrays = program().arrays;
  unprotectRoom(room);
  room.sealed = {};
  for (std::size_t k = 0; const std::shared_ptr<const Layout> &layout : std::exchange(room.layouts, {})) {
    const Address start = room.starts[k++];
    // Rank 0 may have gone on alone since.
    if (layout == nullptr || layout->pieces().empty() || arrays.comm().size() == 1) continue;
    Array &array = *arrays.find(start);
    State state = *array.state;
    state.layout = layout;
    arrays.setState(array, arrays.intern(std::move(state)));
  }
  for (const Address start : room.starts)
    if (Array *array = arrays.recorded(start)) array->unprotect();
}

/// It gives back the memory of a sealed room.
void empty(const Room &room) {
  // Locked pages have to be written.
  memory::unprotect(bytesAt(room.sealed.begin), room.sealed.size());
  memory::discard(bytesAt(room.sealed.begin), room.sealed.size());
  memory::protect(bytesAt(room.sealed.begin), room.sealed.size());
}

std::pair<Run, Address> keyOf(const Room &room) { return {room.origins[0], room.starts[0]}; }

void release(const Room &room) {
  unprotectRoom(room);
  for (const Address start : room.starts) {
    if (room.isFresh) {
      if (Array *array = program().arrays.recorded(start)) program().arrays.drop(*array);
      memory::table::remove(bytesAt(start), memory::Disposal::Reuse);
      continue;
    }
    const ContextScope scope(Context::Replicated);
    room.isFromNew ? ::operator delete(bytesAt(start)) : std::free(bytesAt(start));
  }
  if (room.shared.start != nullptr) memory::returnPages(room.shared);
}

} // namespace

void Usage::add(const Room &room, Int sign) {
  for (const Run origin : room.origins) bytes += sign * origin.size();
  blocks += sign * std::ssize(room.origins);
}

void Rooms::add(Stage &stage, Room room) {
  const Run origin = room.origins[0];
  stage.usage.add(room);
  index_[origin] = {&stage, stage.rooms.insert(stage.rooms.end(), std::move(room))};
}

Room Rooms::remove(Run origin) {
  const auto [stage, at] = index_.extract(origin).mapped();
  Room room = std::move(*at);
  stage->rooms.erase(at);
  stage->usage.add(room, -1);
  return room;
}

void Rooms::giveUp(Room room) {
  if (!room.isExposed || memory::isAmongFresh(bytesAt(room.starts[0]))) return release(room);
  if (room.sealed.empty()) sealRoom(room);
  if (room.sealed.empty()) {
    unguarded_[keyOf(room)] = room.name;
    return release(room);
  }
  // Its addresses would soon be another block's, so they stay protected.
  empty(room);
  for (const Address start : room.starts) memory::table::forget(bytesAt(start));
  buried_ = buried_.joined(room.sealed);
}

Room Rooms::take(std::vector<Run> origins, const std::string &name, Use use, bool keeps) {
  const bool suitsFreshPages = use == Use::Plain || mayDeleteFreshPages();
  if (const auto found = index_.find(origins[0]); found != index_.end()) {
    const Room &known = *found->second.second;
    const bool isSafe = !keeps || known.isExposed || !known.sealed.empty() || !pagesOf(known).empty();
    if (known.origins == origins && isSafe && (suitsFreshPages || (known.isFromNew && !known.isFresh))) {
      Room room = remove(origins[0]);
      unguarded_.erase(keyOf(room));
      openRoom(room);
      room.name = name;
      room.isExposed |= keeps;
      return room;
    }
  }
  Room room{.origins = std::move(origins), .name = name, .isFromNew = use != Use::Plain, .isExposed = keeps};
  // A sanitizer or valgrind sees overruns only in its own blocks.
  const bool wantsFreshPages =
      use != Use::Crowded && suitsFreshPages && (keeps || memory::hasFixedAddresses());
  if (!wantsFreshPages || !makeOnFreshPages(room)) makeInHeap(room);
  // So that the runtime hears of it if the function frees one.
  for (const Address start : room.starts) memory::watch(bytesAt(start));
  return room;
}

void Rooms::put(Room room) {
  if (index_.contains(room.origins[0])) giveUp(remove(room.origins[0]));
  add(open_, std::move(room));
}

void Rooms::putBuffer(Room room) {
  // The call would have taken such a room if the caller had not freed its origin.
  if (const auto found = index_.find(room.origins[0]); found != index_.end())
    if (const Room &old = *found->second.second; old.isFromNew && !old.isFresh) {
      unguarded_.erase(keyOf(old));
      release(remove(room.origins[0]));
    }
  put(std::move(room));
}

void Rooms::seal(Usage wanted) {
  const auto oldestOf = [&](const Stage &stage) { return remove(stage.rooms.front().origins[0]); };
  while (!open_.rooms.empty()) {
    Room room = oldestOf(open_);
    sealRoom(room);
    if (room.isExposed && room.sealed.empty()) unguarded_[keyOf(room)] = room.name;
    add(sealed_, std::move(room));
  }
  while (sealed_.usage.bytes > wanted.bytes + spare.bytes) {
    Room room = oldestOf(sealed_);
    if (room.sealed.empty()) {
      release(room);
      continue;
    }
    empty(room);
    add(emptied_, std::move(room));
  }
  while (sealed_.usage.blocks + emptied_.usage.blocks > wanted.blocks + spare.blocks)
    giveUp(oldestOf(emptied_.rooms.empty() ? sealed_ : emptied_));
}

const std::string *Rooms::nameAt(Address address) const {
  for (const Stage *stage : {&sealed_, &emptied_})
    for (const Room &room : stage->rooms)
      if (room.sealed.holds(address)) return &room.name;
  return nullptr;
}

bool Rooms::mayHaveHeld(Address address) const {
  return memory::isAmongFresh(bytesAt(address)) || buried_.holds(address);
}

} // namespace hpdl::coupled
